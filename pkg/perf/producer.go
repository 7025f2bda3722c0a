package perf

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// RunProducer sends the workload with new producers. The result is nil only if the run could not begin, and the
// error is nil only if every record was acknowledged.
//
// A producer stops at the first record that it will not take. If ctx ends, records that are on their way have five
// more seconds.
func RunProducer(ctx context.Context, config produce.Config, workload Workload) (*Result, error) {
	if err := workload.Validate(); err != nil {
		return nil, err
	}
	return (&run{Workload: workload.settled(), config: config}).execute(ctx)
}

// run is one process's part of a workload.
type run struct {
	Workload
	config  produce.Config
	watcher *watcher // nil unless the records are read back
	lanes   []*lane
}

func (r *run) execute(ctx context.Context) (*Result, error) {
	draining, stop := grace.Extend(ctx)
	defer stop()
	defer func() {
		for _, l := range r.lanes {
			_ = l.producer.Close(draining) // for a run that did not begin
		}
	}()
	for local := range r.Producers {
		l, err := newLane(&r.Workload, r.config, local)
		if err != nil {
			return nil, err
		}
		r.lanes = append(r.lanes, l)
	}

	t := newTimeline(&r.Workload)
	for _, l := range r.lanes {
		l.began, t.meters, t.planned = t.began, append(t.meters, &l.meters), t.planned+l.planned[warmup]+l.planned[steady]
	}
	if r.watcher != nil {
		r.watcher.attach(ctx, t, r.lanes)
	}
	backoff.Sleep(ctx, time.Until(t.began))
	var ticking sync.WaitGroup
	ticks, stopTicks := context.WithCancel(context.WithoutCancel(ctx))
	ticking.Go(func() { t.run(ticks) })

	cpu := processCPU()
	sendingEnded, stopped := r.sendAll(ctx, draining)
	ended := time.Now()
	var readErr error
	if r.watcher != nil {
		readErr = r.watcher.catchUp(draining)
	}
	stopTicks()
	ticking.Wait()
	t.finish(sendingEnded)

	result := r.result(t, ended)
	result.Generator = r.checkGenerator(processCPU()-cpu, sendingEnded.Sub(t.began), result.Producer.Blocked)
	result.Setup = r.setup(draining, t.zero, result.Total.Accounts.Acknowledged > 0)
	return result, cmp.Or(r.shortfall(ctx, result.Total.Accounts, stopped), readErr)
}

// sendAll returns when the first lane had sent its last record, once all have their outcomes.
func (r *run) sendAll(ctx, draining context.Context) (sendingEnded time.Time, stopped error) {
	var sending sync.WaitGroup
	var mu sync.Mutex
	for _, l := range r.lanes {
		sending.Go(func() {
			err := l.send(ctx, draining)
			now := time.Now()
			err = cmp.Or(err, l.producer.Close(draining))
			mu.Lock()
			defer mu.Unlock()
			if stopped = cmp.Or(stopped, err); sendingEnded.IsZero() || now.Before(sendingEnded) {
				sendingEnded = now
			}
		})
	}
	sending.Wait()
	return sendingEnded, stopped
}

func (r *run) result(t *timeline, ended time.Time) *Result {
	var phases [2]Phase
	result, steadyFrom := &Result{Version: resultVersion, Intervals: t.intervals}, ended
	for _, l := range r.lanes {
		for i := range phases {
			accounts, work := l.outcome(i)
			phases[i] = Phase{phases[i].Accounts.plus(accounts), phases[i].Throughput.plus(work), t.latency[i]}
		}
		if began := l.phaseBegan[steady]; !began.IsZero() && began.Before(steadyFrom) {
			steadyFrom = began
		}
		result.Producer = addStats(result.Producer, l.producer.Stats())
	}
	early, late := phases[warmup], phases[steady]
	result.Total = Phase{early.Accounts.plus(late.Accounts), early.Throughput.plus(late.Throughput), sumSpans(early.Latency, late.Latency)}
	result.Total.Throughput.Elapsed, late.Throughput.Elapsed = max(ended.Sub(t.began), 0), ended.Sub(steadyFrom)
	if result.PlainBytes, result.WireBytes = result.Producer.PlainBytes, result.Producer.WireBytes; r.hasWarmup() {
		result.Steady = &late
	}
	if r.watcher != nil && r.watcher.Verify {
		result.Delivery = r.watcher.delivery(r.lanes)
	}
	return result
}

func addStats(a, b produce.Stats) produce.Stats {
	return produce.Stats{
		AcknowledgedRecords: a.AcknowledgedRecords + b.AcknowledgedRecords, FailedRecords: a.FailedRecords + b.FailedRecords,
		Requests: a.Requests + b.Requests, Batches: a.Batches + b.Batches,
		RetriedBatches: a.RetriedBatches + b.RetriedBatches, SplitBatches: a.SplitBatches + b.SplitBatches,
		PlainBytes: a.PlainBytes + b.PlainBytes, WireBytes: a.WireBytes + b.WireBytes,
		Blocked: a.Blocked + b.Blocked, Throttled: a.Throttled + b.Throttled, PeakBuffered: a.PeakBuffered + b.PeakBuffered,
	}
}

func (r *run) shortfall(ctx context.Context, a Accounts, stopped error) error {
	if a.Acknowledged == a.Planned {
		return stopped
	}
	cause := ctx.Err()
	for _, l := range r.lanes {
		cause = cmp.Or(cause, l.meters[warmup].firstFailure, l.meters[steady].firstFailure)
	}
	return fmt.Errorf("%d of %d records were not acknowledged (%d failed, %d unknown, %d unsent): %w",
		a.Planned-a.Acknowledged, a.Planned, a.Failed, a.Unknown, a.Unsent, cmp.Or(cause, stopped))
}
