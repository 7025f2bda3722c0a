package perf

import (
	"context"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
)

// lagCheckEvery is also how exact the time of a catch-up is.
const lagCheckEvery = 10 * time.Millisecond

// CatchUp is how a group dealt with its backlog.
type CatchUp struct {
	// Backlog is the bytes of values that the group was behind when it read on, or when the load ended.
	Backlog int64 `json:"backlog_bytes"`
	// Read is its work from then until it had caught up, or the load ended.
	Read Throughput `json:"read"`
	// CaughtUp is true if it came within a tenth of a second's records of the producers while they went on.
	CaughtUp bool `json:"caught_up"`
}

func (c CatchUp) plus(other CatchUp) CatchUp {
	return CatchUp{
		Backlog: c.Backlog + other.Backlog, Read: c.Read.plus(other.Read), CaughtUp: c.CaughtUp && other.CaughtUp,
	}
}

func (g *group) startBacklog(ctx context.Context, r *run) {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { g.caughtUp = new(g.fallBehindAndCatchUp(ctx, r)) })
	g.stopBacklog = func() {
		cancel()
		watching.Wait()
	}
}

// fallBehindAndCatchUp returns early if ctx ends, and may then leave the group paused.
func (g *group) fallBehindAndCatchUp(ctx context.Context, r *run) CatchUp {
	read := func() Throughput { return g.read(warmup).plus(g.read(steady)) }
	lag := func() Throughput { return r.acknowledged().minus(read()) }
	backoff.Sleep(ctx, time.Until(g.began.Add(r.WarmupTime)))
	g.pause()
	// Consumers that only stopped polling would fetch ahead, and later serve the backlog from memory.
	for _, c := range g.consumers {
		_ = c.Pause(c.Assignment()...) // It fails only for a partition that is not assigned.
	}
	isBehind := awaitLag(ctx, func() bool { return lag().Bytes >= g.backlog })
	for _, c := range g.consumers {
		_ = c.Resume(c.Assignment()...)
	}
	behind := lag()
	if !isBehind {
		return CatchUp{Backlog: behind.Bytes}
	}

	before := read()
	resumed := time.Now()
	g.resume(ctx)
	// Some records are always on their way, but that allowance must not swallow a small backlog.
	underWay := min(r.Rate/float64(r.Shard.Count), float64(behind.Records)) / 10
	allowed := max(underWay, g.settings.Leftover*float64(behind.Records))
	caughtUp := awaitLag(ctx, func() bool { return float64(lag().Records) <= allowed })
	work := read().minus(before)
	work.Elapsed = time.Since(resumed)
	return CatchUp{Backlog: behind.Bytes, Read: work, CaughtUp: caughtUp}
}

// awaitLag is false if ctx ends first.
func awaitLag(ctx context.Context, holds func() bool) bool {
	for backoff.Sleep(ctx, lagCheckEvery) {
		if holds() {
			return true
		}
	}
	return false
}
