package perf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/kgo-cli/kgo/internal/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// ErrIdle is why a run ends whose records stopped coming.
var ErrIdle = errors.New("no record came within the timeout")

// Reading is the work of [RunConsumer].
type Reading struct {
	// Topic names what to read. If it is empty, Match selects topics.
	Topic   string
	Match   func(topic string) bool
	Records int64
	// IdleTimeout ends the run if no record comes for so long.
	IdleTimeout time.Duration

	// OnInterval, if set, is called about once every Interval while records come.
	OnInterval func(ReadPhase)
	Interval   time.Duration
}

// ReadPhase is a stretch of reading. It ends with its last record, so that waiting for more is no part of it.
type ReadPhase struct {
	Began time.Time
	// Throughput counts keys with the values, as kafka-consumer-perf-test does.
	Throughput Throughput
	// Rebalancing is the part of the time in which the consumer had no partitions.
	Rebalancing time.Duration
}

// Fetching is the throughput without the time of rebalances.
func (p ReadPhase) Fetching() Throughput {
	return Throughput{p.Throughput.Records, p.Throughput.Bytes, max(p.Throughput.Elapsed-p.Rebalancing, 0)}
}

// ConsumerResult is the outcome of [RunConsumer].
type ConsumerResult struct {
	Total    ReadPhase
	Consumer consume.Stats
	// ClusterID is empty if no record came.
	ClusterID string
}

// RunConsumer reads with a new consumer, whose rebalance callbacks it sets. The result is nil only if the settings
// are refused, and the error is nil only if all the records came.
func RunConsumer(ctx context.Context, config consume.Config, reading Reading) (*ConsumerResult, error) {
	if reading.Records < 1 || reading.IdleTimeout <= 0 || reading.OnInterval != nil && reading.Interval <= 0 || (reading.Topic == "") == (reading.Match == nil) {
		return nil, errors.New("a reading needs either a topic or a match, and its number of records, timeout and interval must be above 0")
	}
	now := time.Now()
	r := &readRun{Reading: reading, total: ReadPhase{Began: now}, interval: ReadPhase{Began: now}, waitingSince: now}
	config.OnAssigned, config.OnRevoked, config.OnLost = r.onAssigned, r.onTaken, r.onTaken
	var err error
	if r.consumer, err = consume.New(config); err != nil {
		return nil, err
	}
	draining, stop := grace.Extend(ctx)
	defer stop()

	if err = r.read(ctx); err != nil {
		err = fmt.Errorf("only %d of %d records were read: %w", r.total.Throughput.Records, reading.Records, err)
	}
	err = errors.Join(err, r.consumer.Close(draining))
	result := &ConsumerResult{Total: r.total, Consumer: r.consumer.Stats()}
	if r.total.Throughput.Records > 0 {
		result.ClusterID = clusterID(draining, config.Client)
	}
	return result, err
}

type readRun struct {
	Reading
	consumer        *consume.Consumer
	total, interval ReadPhase
	waitingSince    time.Time     // zero while the consumer has partitions
	waited          time.Duration // since the last record
}

func (r *readRun) onAssigned(context.Context, []client.TopicPartition) {
	if !r.waitingSince.IsZero() && len(r.consumer.Assignment()) > 0 {
		r.waited, r.waitingSince = r.waited+time.Since(r.waitingSince), time.Time{}
	}
}

func (r *readRun) onTaken(_ context.Context, taken []client.TopicPartition) {
	if r.waitingSince.IsZero() && len(r.consumer.Assignment()) <= len(taken) {
		r.waitingSince = time.Now()
	}
}

func (r *readRun) read(ctx context.Context) (err error) {
	if r.Topic != "" {
		err = r.consumer.Subscribe(r.Topic)
	} else {
		err = r.consumer.SubscribeMatching(r.Match)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	idle := time.AfterFunc(r.IdleTimeout, func() { cancel(ErrIdle) })
	defer idle.Stop()

	for err == nil && r.total.Throughput.Records < r.Records {
		var records []consume.Record
		if records, err = r.consumer.PollAtMost(ctx, int(min(r.Records-r.total.Throughput.Records, math.MaxInt32))); len(records) > 0 {
			idle.Reset(r.IdleTimeout)
			r.count(records)
		}
	}
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case client.Retriable(err):
		return fmt.Errorf("%w (%w)", context.Cause(ctx), err)
	default:
		return context.Cause(ctx)
	}
}

func (r *readRun) count(records []consume.Record) {
	now, bytes := time.Now(), 0
	for i := range records {
		bytes += len(records[i].Key) + len(records[i].Value)
	}
	for _, phase := range []*ReadPhase{&r.total, &r.interval} {
		work := &phase.Throughput
		work.Records, work.Bytes, work.Elapsed = work.Records+int64(len(records)), work.Bytes+int64(bytes), now.Sub(phase.Began)
		phase.Rebalancing += r.waited
	}
	if r.waited = 0; r.OnInterval != nil && r.interval.Throughput.Elapsed >= r.Interval {
		r.OnInterval(r.interval)
		r.interval = ReadPhase{Began: now}
	}
}
