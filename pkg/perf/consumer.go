package perf

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// ErrIdle is why a run ends whose records stopped coming.
var ErrIdle = errors.New("no record came within the timeout")

// Reading is the work of [RunConsumer].
type Reading struct {
	// Topic names what to read. If it is empty, Match selects topics.
	Topic string
	Match func(topic string) bool
	// Records, or else Duration, says how much to read. Consumers, 1 if it is 0, share that in one group.
	Records   int64
	Duration  time.Duration
	Consumers int
	// IdleTimeout ends the run if no record comes for so long. Time that a quota holds records back does not count,
	// nor does a rebalance of up to default.api.timeout.ms.
	IdleTimeout time.Duration

	// OnInterval, if set, is called about once every Interval while records come.
	OnInterval func(ReadPhase)
	Interval   time.Duration
	// OnProgress is as in a [Workload].
	OnProgress func(share float64, soFar Throughput)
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
	fetching := p.Throughput
	fetching.Elapsed = max(fetching.Elapsed-p.Rebalancing, 0)
	return fetching
}

// ConsumerResult is the outcome of [RunConsumer]. In its accounts, Acknowledged records are those that were read.
type ConsumerResult struct {
	*Result
	Read ReadPhase
	// Consumer has the fetches of all consumers.
	Consumer consume.Stats
}

func (r Reading) validate(config consume.Config) error {
	mayShare := config.Group != "" && config.InstanceID == ""
	switch {
	case (r.Records > 0) == (r.Duration > 0) || r.Records < 0 || r.Duration < 0 || (r.Topic == "") == (r.Match == nil):
		return errors.New("a reading needs either a number of records or a duration, and either a topic or a match")
	case r.IdleTimeout <= 0 || r.OnInterval != nil && r.Interval <= 0:
		return errors.New("the timeout and the interval must be above 0")
	case r.Consumers < 0 || r.Consumers > maxClients || r.Consumers > 1 && !mayShare:
		return fmt.Errorf("there may be up to %d consumers, and several need a group without an instance id",
			maxClients)
	}
	return nil
}

// RunConsumer reads with new consumers, whose rebalance callbacks it sets. The result is nil only if the settings
// are refused, and the error is nil only if all the records came.
func RunConsumer(ctx context.Context, config consume.Config, reading Reading) (*ConsumerResult, error) {
	if err := reading.validate(config); err != nil {
		return nil, err
	}
	draining, stop := grace.Extend(ctx)
	defer stop()
	now := time.Now()
	cpu := processCPU()
	r := &readRun{
		Reading:      reading,
		config:       config,
		total:        ReadPhase{Began: now},
		interval:     ReadPhase{Began: now},
		rebalancing:  true,
		waitingSince: now,
		lastActive:   now,
	}
	config.OnAssigned = r.onAssigned
	config.OnRevoked = r.onTaken
	config.OnLost = r.onTaken
	r.quota.watch(&config.Client)
	for range max(reading.Consumers, 1) {
		consumer, err := consume.New(config)
		if err != nil { // If any fails, the first does.
			return nil, err
		}
		r.consumers = append(r.consumers, consumer)
	}

	err := r.readAll(ctx)
	closeErr := r.close(draining)
	read := r.total.Throughput.Records
	if err == nil {
		err = closeErr
	} else if read < reading.Records {
		err = fmt.Errorf("only %d of %d records were read: %w", read, reading.Records, err)
	}
	result := r.result()
	result.Generator.CPU = processCPU() - cpu
	result.Setup.describeEnvironment(draining, r.config.Client, reading.Topic, read > 0)
	result.noteFailure(err)
	return result, err
}

func (r *readRun) close(ctx context.Context) error {
	var closing sync.WaitGroup
	errs := make([]error, len(r.consumers))
	for i, consumer := range r.consumers {
		closing.Go(func() { errs[i] = consumer.Close(ctx) })
	}
	closing.Wait()
	return errors.Join(errs...)
}

func (r *readRun) result() *ConsumerResult {
	read := r.total.Throughput
	planned := max(r.Records, read.Records)
	result := &ConsumerResult{Read: r.total, Result: &Result{
		Version:   resultVersion,
		Intervals: r.intervals,
		Total: Phase{
			Accounts:   Accounts{Planned: planned, Acknowledged: read.Records, Unsent: planned - read.Records},
			Throughput: read,
			Latency:    Spans{},
		},
		Setup: Setup{
			Kind:       KindConsumer,
			Shard:      Shard{Count: 1},
			Start:      r.total.Began.UTC(),
			Resolution: time.Second,
			Settings:   consumerSettings(r.config),
		},
	}}
	maps.Copy(result.Setup.Settings, map[string]string{
		"topic":     r.Topic,
		"records":   decimalText(r.Records),
		"duration":  r.Duration.String(),
		"consumers": decimalText(len(r.consumers)),
	})
	for _, consumer := range r.consumers {
		stats := consumer.Stats()
		result.Consumer.Fetches += stats.Fetches
		result.Consumer.FetchedBytes += stats.FetchedBytes
	}
	result.WireBytes = result.Consumer.FetchedBytes
	result.Generator.noteThrottling(r.quota.sum(), read.Elapsed)
	return result
}
