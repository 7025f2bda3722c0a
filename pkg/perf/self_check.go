package perf

import (
	"fmt"
	"runtime"
	"time"
)

// checkGenerator tells a slow cluster from a slow generator. A cluster holds the generator up only by filling its
// buffer.
func (r *run) checkGenerator(cpu, sending, blocked time.Duration) Generator {
	g := Generator{CPU: cpu, Blocked: blocked}
	var totalLag float64
	var sent int64
	for _, s := range r.senders {
		g.MaxLag = max(g.MaxLag, s.maxLag)
		totalLag += float64(s.totalLag)
		sent += s.sent[warmup] + s.sent[steady]
	}
	g.MeanLag = time.Duration(totalLag / float64(max(sent, 1)))
	if r.receiver == nil || r.receiver.OnRoundTrip == nil {
		g.Limit = g.limit(r.Rate > 0, sending, len(r.senders), runtime.GOMAXPROCS(0))
	}
	return g
}

func (g Generator) limit(paced bool, sending time.Duration, producers, cores int) string {
	const noticeableLag = 5 * time.Millisecond // well above what a sleep overshoots by
	blockedEach := g.Blocked / time.Duration(producers)
	switch {
	case sending < time.Second: // A buffer can absorb all of such a run.
		return ""
	case g.CPU > sending*time.Duration(cores)*9/10:
		return fmt.Sprintf("it kept all of its %d cores busy", cores)
	case paced && g.MeanLag > noticeableLag && blockedEach < g.MaxLag/2:
		return fmt.Sprintf("it sent records %v late on average, without waiting for the cluster",
			g.MeanLag.Round(time.Millisecond))
	case !paced && blockedEach < sending/20:
		return "it hardly ever had to wait for the cluster"
	default:
		return ""
	}
}
