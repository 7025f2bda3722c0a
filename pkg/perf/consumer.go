package perf

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
	// IdleTimeout ends the run if no record comes for so long.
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
	return Throughput{p.Throughput.Records, p.Throughput.Bytes, max(p.Throughput.Elapsed-p.Rebalancing, 0)}
}

// ConsumerResult is the outcome of [RunConsumer]. In its accounts, Acknowledged records are those that were read.
type ConsumerResult struct {
	*Result
	Read ReadPhase
	// Consumer has the fetches of all consumers.
	Consumer consume.Stats
}

func (r Reading) validate(config consume.Config) error {
	switch {
	case (r.Records > 0) == (r.Duration > 0) || (r.Topic == "") == (r.Match == nil):
		return errors.New("a reading needs either a number of records or a duration, and either a topic or a match")
	case r.IdleTimeout <= 0 || r.OnInterval != nil && r.Interval <= 0:
		return errors.New("the timeout and the interval must be above 0")
	case r.Consumers < 0 || r.Consumers > maxClients || r.Consumers > 1 && (config.Group == "" || config.InstanceID != ""):
		return fmt.Errorf("there may be up to %d consumers, and several need a group without an instance id", maxClients)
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
	now, cpu := time.Now(), processCPU()
	r := &readRun{Reading: reading, total: ReadPhase{Began: now}, interval: ReadPhase{Began: now}, waitingSince: now}
	config.OnAssigned, config.OnRevoked, config.OnLost = r.onAssigned, r.onTaken, r.onTaken
	consumers := make([]*consume.Consumer, max(reading.Consumers, 1))
	for i := range consumers {
		var err error
		if consumers[i], err = consume.New(config); err != nil { // If any fails, the first does.
			return nil, err
		}
	}

	err := r.readAll(ctx, draining, consumers)
	read := r.total.Throughput
	if err != nil && read.Records < reading.Records {
		err = fmt.Errorf("only %d of %d records were read: %w", read.Records, reading.Records, err)
	}
	result := &ConsumerResult{Read: r.total, Result: &Result{
		Version: resultVersion, Intervals: r.intervals, Generator: Generator{CPU: processCPU() - cpu},
		Total: Phase{Accounts{Planned: max(reading.Records, read.Records), Acknowledged: read.Records, Unsent: max(reading.Records-read.Records, 0)}, read, Spans{}},
		Setup: Setup{Kind: "consumer", Shard: Shard{0, 1}, Start: now.UTC(), Resolution: time.Second, Settings: consumerSettings(config)},
	}}
	for _, consumer := range consumers {
		stats := consumer.Stats()
		result.Consumer.Fetches, result.Consumer.FetchedBytes = result.Consumer.Fetches+stats.Fetches, result.Consumer.FetchedBytes+stats.FetchedBytes
	}
	result.WireBytes = result.Consumer.FetchedBytes
	maps.Copy(result.Setup.Settings, map[string]string{
		"topic": reading.Topic, "records": decimalText(reading.Records), "duration": reading.Duration.String(), "consumers": decimalText(len(consumers)),
	})
	result.Setup.survey(draining, config.Client, reading.Topic, read.Records > 0)
	return result, err
}
