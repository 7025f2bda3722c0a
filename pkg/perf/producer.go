package perf

import (
	"cmp"
	"context"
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
	return (&run{Workload: workload.withDefaults(), config: config}).execute(ctx)
}

// run is one process's part of a workload.
type run struct {
	Workload
	config   produce.Config
	receiver *receiver // nil unless the records are read back
	groups   []*group  // of a mix
	senders  []*sender
	// unlabelled spares the cluster the look-ups for the result's environment.
	unlabelled bool
}

func (r *run) execute(ctx context.Context) (*Result, error) {
	defer r.closeSenders(ctx)
	if err := r.openSenders(); err != nil {
		return nil, err
	}
	return r.perform(ctx, time.Now())
}

func (r *run) openSenders() error {
	workload := r.withoutOversized(min(r.config.MaxRequestSize, r.config.BufferMemory))
	for local := range r.Producers {
		s, err := newSender(&workload, r.config, local)
		if err != nil {
			return err
		}
		r.senders = append(r.senders, s)
	}
	return nil
}

// closeSenders is for a run that did not begin. One that did has closed them.
func (r *run) closeSenders(ctx context.Context) {
	for _, s := range r.senders {
		_ = s.producer.Close(ctx)
	}
}

// perform takes the time, so that the runs of a mix share their intervals. Its result has the groups as its parts.
func (r *run) perform(ctx context.Context, now time.Time) (*Result, error) {
	draining, stop := grace.Extend(ctx)
	defer stop()
	t := newTimeline(&r.Workload, now)
	for _, s := range r.senders {
		s.began = t.began
		t.meters = append(t.meters, &s.meters)
		t.planned += s.planned[warmup] + s.planned[steady]
	}
	if r.receiver != nil {
		r.receiver.start(ctx, t, r.senders)
	}
	for _, g := range r.groups {
		g.begin(ctx, r, now)
	}
	backoff.Sleep(ctx, time.Until(t.began))
	stopTicks := t.start(ctx)

	cpu := processCPU()
	sendingEnded, stopped := r.sendAll(ctx, draining)
	ended := time.Now()
	var readErr error
	if r.receiver != nil {
		readErr = r.finishReading(draining, r.receiver)
	}
	stopTicks()
	t.finish(sendingEnded)

	result := r.result(t, ended)
	result.Generator = r.checkGenerator(processCPU()-cpu, sendingEnded.Sub(t.began), result.Producer.Blocked)
	throttled := result.Producer.Throttled
	if r.receiver != nil {
		throttled = max(throttled, r.receiver.quota.sum()) // That has both the producers' and the consumers'.
	}
	result.Generator.noteThrottling(throttled, result.Total.Throughput.Elapsed)
	groupsErr := r.finishGroups(draining, result, sendingEnded)
	result.Setup = r.setup(draining, t.zero, result.Total.Accounts.Acknowledged > 0 && !r.unlabelled)
	err := cmp.Or(r.shortfall(ctx, result.Total.Accounts, stopped), readErr, groupsErr)
	result.noteFailure(err)
	return result, err
}

// sendAll returns when the first sender had sent its last record, once all have their outcomes.
func (r *run) sendAll(ctx, draining context.Context) (sendingEnded time.Time, stopped error) {
	var sending sync.WaitGroup
	var mu sync.Mutex
	for _, s := range r.senders {
		sending.Go(func() {
			err := s.send(ctx, draining)
			now := time.Now()
			closeErr := s.producer.Close(draining)
			mu.Lock()
			defer mu.Unlock()
			stopped = cmp.Or(stopped, err, closeErr)
			if sendingEnded.IsZero() || now.Before(sendingEnded) {
				sendingEnded = now
			}
		})
	}
	sending.Wait()
	return sendingEnded, stopped
}
