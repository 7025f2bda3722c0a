package perf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

var (
	errEnough     = errors.New("enough was read")
	errTimeIsOver = errors.New("the time to read was over")
)

// readRun is what a reading's consumers share.
type readRun struct {
	Reading
	config    consume.Config
	consumers []*consume.Consumer
	quota     throttling
	idle      *time.Timer // nil while no consumer polls

	mu              sync.Mutex
	total, interval ReadPhase
	intervals       []Interval    // of a second each
	held            int           // partitions, by all consumers
	rebalancing     bool          // from the start, or a loss of partitions, until the next assignment
	waitingSince    time.Time     // zero while they hold any
	waited          time.Duration // since the last record
	lastActive      time.Time     // of the start or the last record
	lastProgress    time.Time
}

func (r *readRun) onAssigned(_ context.Context, added []client.TopicPartition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held += len(added)
	if r.held > 0 && !r.waitingSince.IsZero() {
		r.waited += time.Since(r.waitingSince)
		r.waitingSince = time.Time{}
	}
	if r.idle != nil && r.rebalancing && time.Since(r.lastActive) < r.config.Client.APITimeout {
		r.idle.Reset(r.IdleTimeout)
	}
	r.rebalancing = false
}

func (r *readRun) onTaken(_ context.Context, taken []client.TopicPartition) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.held -= len(taken)
	r.rebalancing = true
	if r.held == 0 && r.waitingSince.IsZero() {
		r.waitingSince = time.Now()
	}
}

// readAll returns nil once the records are read, or the time is over and some were.
func (r *readRun) readAll(ctx context.Context) error {
	if r.Duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, r.Duration, errTimeIsOver)
		defer cancel()
	}
	for _, consumer := range r.consumers {
		if err := r.subscribe(consumer); err != nil {
			return err
		}
	}
	for {
		cause := r.readUntilIdle(ctx)
		switch trouble := r.trouble(); {
		case errors.Is(cause, errEnough):
			return nil
		case trouble != nil && !errors.Is(cause, trouble):
			return fmt.Errorf("%w (%w)", cause, trouble)
		case errors.Is(cause, errTimeIsOver) && r.total.Throughput.Records == 0:
			return errors.New("no record came")
		case errors.Is(cause, errTimeIsOver):
			return nil
		case !errors.Is(cause, ErrIdle):
			return cause
		}
		if err := r.checkIdle(ctx); err != nil {
			return err
		}
	}
}

func (r *readRun) subscribe(consumer *consume.Consumer) error {
	if r.Topic != "" {
		return consumer.Subscribe(r.Topic)
	}
	return consumer.SubscribeMatching(r.Match)
}

// readUntilIdle returns why the consumers stopped.
func (r *readRun) readUntilIdle(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	r.idle = time.AfterFunc(r.IdleTimeout, func() { stop(ErrIdle) })

	var reading sync.WaitGroup
	for _, consumer := range r.consumers {
		reading.Go(func() { stop(r.read(ctx, consumer)) })
	}
	reading.Wait()
	r.idle.Stop()
	r.idle = nil
	return context.Cause(ctx)
}

// trouble is a failure that one of the consumers is waiting out, such as a cluster that has gone.
func (r *readRun) trouble() error {
	for _, consumer := range r.consumers {
		if err := consumer.Status().Trouble; err != nil {
			return err
		}
	}
	return nil
}

func (r *readRun) read(ctx context.Context, consumer *consume.Consumer) error {
	for left := r.count(nil); left > 0; {
		records, err := consumer.PollAtMost(ctx, int(min(left, math.MaxInt32)))
		if len(records) > 0 {
			r.idle.Reset(r.IdleTimeout)
			left = r.count(records)
		}
		if err != nil && left > 0 {
			return err
		}
	}
	return errEnough
}
