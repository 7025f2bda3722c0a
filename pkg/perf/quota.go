package perf

import (
	"sync"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
)

// throttling is what brokers have said of quotas to some clients.
type throttling struct {
	mu    sync.Mutex
	total time.Duration
	until time.Time
}

// watch adds to any hook that the config has.
func (t *throttling) watch(config *client.Config) {
	next := config.Hooks.OnThrottle
	config.Hooks.OnThrottle = func(event client.ThrottleEvent) {
		t.add(event.Duration)
		if next != nil {
			next(event)
		}
	}
}

func (t *throttling) add(throttle time.Duration) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.total += throttle
	if until := time.Now().Add(throttle); until.After(t.until) {
		t.until = until
	}
}

func (t *throttling) sum() time.Duration {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.total
}

// within reports whether a client was held back in that much of the latest time.
func (t *throttling) within(latest time.Duration) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return time.Since(t.until) < latest
}

// noteThrottling blames a quota if it held the clients back for more than a hundredth of the run.
func (g *Generator) noteThrottling(throttled, elapsed time.Duration) {
	g.Throttled = throttled
	g.QuotaLimit = throttled > elapsed/100
	if g.QuotaLimit {
		g.Limit = "" // Brokers throttle only a client that offers more than they will take.
	}
}
