package perf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

var errEnough = errors.New("enough was read")

// readRun is the count that a reading's consumers share.
type readRun struct {
	Reading

	mu              sync.Mutex
	total, interval ReadPhase
	intervals       []Interval    // of a second each
	held            int           // partitions, by all consumers
	waitingSince    time.Time     // zero while they hold any
	waited          time.Duration // since the last record
	lastProgress    time.Time
}

func (r *readRun) onAssigned(_ context.Context, added []client.TopicPartition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held += len(added); r.held > 0 && !r.waitingSince.IsZero() {
		r.waited, r.waitingSince = r.waited+time.Since(r.waitingSince), time.Time{}
	}
}

func (r *readRun) onTaken(_ context.Context, taken []client.TopicPartition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.held -= len(taken); r.held == 0 && r.waitingSince.IsZero() {
		r.waitingSince = time.Now()
	}
}

// readAll closes the consumers.
func (r *readRun) readAll(ctx, draining context.Context, consumers []*consume.Consumer) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	idle := time.AfterFunc(r.IdleTimeout, func() { end(ErrIdle) })
	defer idle.Stop()
	if r.Duration > 0 {
		defer time.AfterFunc(r.Duration, func() { end(errEnough) }).Stop()
	}

	var reading sync.WaitGroup
	endings, closeErrs := make([]error, len(consumers)), make([]error, len(consumers))
	for i, consumer := range consumers {
		reading.Go(func() {
			endings[i] = r.read(ctx, consumer, idle)
			end(endings[i])
			closeErrs[i] = consumer.Close(draining)
		})
	}
	reading.Wait()
	switch cause := context.Cause(ctx); {
	case errors.Is(cause, errEnough) && r.total.Throughput.Records > 0:
		return errors.Join(closeErrs...)
	case client.Retriable(endings[0]):
		return fmt.Errorf("%w (%w)", cause, endings[0])
	case errors.Is(cause, errEnough):
		return errors.New("no record came")
	default:
		return cause
	}
}

func (r *readRun) read(ctx context.Context, consumer *consume.Consumer, idle *time.Timer) (err error) {
	if r.Topic != "" {
		err = consumer.Subscribe(r.Topic)
	} else {
		err = consumer.SubscribeMatching(r.Match)
	}
	for left := cmp.Or(r.Records, math.MaxInt64); err == nil; {
		var records []consume.Record
		if records, err = consumer.PollAtMost(ctx, int(min(left, math.MaxInt32))); len(records) > 0 {
			idle.Reset(r.IdleTimeout)
			if left = r.count(records); left == 0 {
				return errEnough
			}
		}
	}
	return err
}

// count returns how many records are still wanted.
func (r *readRun) count(records []consume.Record) (left int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	left = cmp.Or(r.Records, math.MaxInt64) - r.total.Throughput.Records
	now, got := time.Now(), Throughput{Records: min(int64(len(records)), left)}
	if got.Records == 0 {
		return 0
	}
	for i := range got.Records {
		got.Bytes += int64(len(records[i].Key) + len(records[i].Value))
	}
	for _, phase := range []*ReadPhase{&r.total, &r.interval} {
		got.Elapsed = now.Sub(phase.Began)
		phase.Throughput, phase.Rebalancing = phase.Throughput.plus(got), phase.Rebalancing+r.waited
	}
	r.waited = 0
	r.addToIntervals(got)
	r.report(now)
	return left - got.Records
}

func (r *readRun) addToIntervals(got Throughput) {
	elapsed := r.total.Throughput.Elapsed
	for len(r.intervals) <= int(elapsed/time.Second) {
		if last := len(r.intervals) - 1; last >= 0 {
			r.intervals[last].Partial, r.intervals[last].Throughput.Elapsed = false, time.Second
		}
		r.intervals = append(r.intervals, Interval{Index: len(r.intervals), Partial: true})
	}
	got.Elapsed = elapsed % time.Second
	last := &r.intervals[len(r.intervals)-1]
	last.Throughput = last.Throughput.plus(got)
}

func (r *readRun) report(now time.Time) {
	if r.OnInterval != nil && r.interval.Throughput.Elapsed >= r.Interval {
		r.OnInterval(r.interval)
		r.interval = ReadPhase{Began: now}
	}
	if soFar := r.total.Throughput; r.OnProgress != nil && now.Sub(r.lastProgress) >= progressEvery {
		if r.lastProgress = now; r.Records > 0 {
			r.OnProgress(float64(soFar.Records)/float64(r.Records), soFar)
		} else {
			r.OnProgress(float64(soFar.Elapsed)/float64(r.Duration), soFar)
		}
	}
}
