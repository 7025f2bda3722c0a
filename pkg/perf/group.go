package perf

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"
)

// group reads one topic of a mix. It has a timeline of its own, since it may go on after its producers.
type group struct {
	*receiver
	settings Group
	backlog  int64 // its topic's share of the group's

	timeline  *timeline
	stopTicks func()
	// stopBacklog returns once caughtUp is final.
	stopBacklog func()
	caughtUp    *CatchUp
}

func newGroup(settings Group, mark uint32, share float64) *group {
	readback := Readback{Consumer: settings.Consumer, Consumers: settings.Consumers, Verify: true}
	g := &group{receiver: newReceiver(readback, mark), settings: settings, stopBacklog: func() {}}
	g.counts = true
	if settings.Backlog > 0 {
		g.backlog = max(int64(float64(settings.Backlog)*share), 1)
	}
	return g
}

func (g *group) begin(ctx context.Context, r *run, now time.Time) {
	quiet := r.Workload
	quiet.OnWindow = nil
	quiet.OnProgress = nil
	g.timeline = newTimeline(&quiet, now)
	g.start(ctx, g.timeline, r.senders)
	g.stopTicks = g.timeline.start(ctx)
	if g.backlog > 0 {
		g.startBacklog(ctx, r)
	}
}

// finishGroups has each group read all that is left, and makes their results the parts of the producers'.
func (r *run) finishGroups(ctx context.Context, sent *Result, sendingEnded time.Time) error {
	if len(r.groups) == 0 {
		return nil
	}
	var finishing sync.WaitGroup
	sent.Parts = make([]*Result, len(r.groups))
	failures := make([]error, len(r.groups))
	for i, g := range r.groups {
		finishing.Go(func() {
			g.stopBacklog()
			err := r.finishReading(ctx, g.receiver)
			g.stopTicks()
			g.timeline.finish(sendingEnded)
			sent.Parts[i] = g.result(r, sent)
			if err == nil {
				err = g.commit(ctx)
			}
			if err != nil {
				failures[i] = fmt.Errorf("group %s: %w", g.settings.Name, err)
			}
			sent.Parts[i].noteFailure(err)
		})
	}
	finishing.Wait()
	return cmp.Or(failures...)
}

// commit shows whether the group's commits were taken, which are part of the load.
func (g *group) commit(ctx context.Context) error {
	for _, c := range g.consumers {
		if err := c.CommitOffsets(ctx, c.Positions()); err != nil {
			return fmt.Errorf("committing: %w", err)
		}
	}
	return nil
}

// result counts as planned what the producers had acknowledged, and as acknowledged what the group received.
func (g *group) result(r *run, sent *Result) *Result {
	t := g.timeline
	phaseOf := func(sent Phase, read Throughput, latency Spans) Phase {
		planned := max(sent.Accounts.Acknowledged, read.Records)
		accounts := Accounts{Planned: planned, Acknowledged: read.Records, Unsent: planned - read.Records}
		return Phase{Accounts: accounts, Throughput: read, Latency: latency}
	}
	result := &Result{Version: resultVersion, Intervals: t.intervals, CatchUp: g.caughtUp}
	all := g.read(warmup).plus(g.read(steady))
	all.Elapsed = max(time.Since(t.began), 0)
	result.Total = phaseOf(sent.Total, all, sumSpans(t.latency[warmup], t.latency[steady]))
	if sent.Steady != nil {
		late := g.read(steady)
		late.Elapsed = all.Elapsed - (sent.Total.Throughput.Elapsed - sent.Steady.Throughput.Elapsed)
		result.Steady = new(phaseOf(*sent.Steady, late, t.latency[steady]))
	}
	for _, c := range g.consumers {
		result.WireBytes += c.Stats().FetchedBytes
	}
	if g.Verify {
		result.Delivery = g.delivery(r.senders)
	}
	result.Generator.noteThrottling(g.quota.sum(), all.Elapsed)
	return result
}

// read is what the group has received of a phase so far.
func (g *group) read(phase int) (total Throughput) {
	for _, c := range g.consumers {
		soFar, _ := c.meters[phase].read()
		total = total.plus(soFar)
	}
	return total
}

// acknowledged is the producers' work so far.
func (r *run) acknowledged() (total Throughput) {
	for _, s := range r.senders {
		for phase := range s.meters {
			soFar, _ := s.meters[phase].read()
			total = total.plus(soFar)
		}
	}
	return total
}
