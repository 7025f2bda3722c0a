package perf

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/segmentio/kafka-go"
)

const (
	maxClients = 1024
	maxShards  = 10_000
)

// Workload is the load that a run puts on a topic. Counts and rates are those of all its producers and shards
// together.
type Workload struct {
	Topic string
	// Records includes WarmupRecords, which are also reported apart.
	Records, WarmupRecords int64
	// Duration, in place of those, comes after WarmupTime. With a rate, they stand for the records that are due in
	// them.
	Duration, WarmupTime time.Duration

	// Rate is in records a second. At 0 they are sent as fast as the cluster takes them.
	Rate float64
	// Poisson spaces records as independent users would, and not evenly.
	Poisson bool
	// Producers is 1 if it is 0. Each has its own connections and buffer.
	Producers int

	Payload Payload
	Keys    Keys
	Headers []kafka.Header
	// Seed fixes every random choice of keys, values and times.
	Seed uint64
	// TransactionTime is how long each transaction takes records, if the producer has a transactional id.
	TransactionTime time.Duration

	// Shard picks this process's part. All shards have the same StartAt; one that is late joins at the next interval.
	Shard   Shard
	StartAt time.Time
	// Resolution is the length of a result's intervals. At 0 it is a second, or what gives a long run 1,000 of them.
	Resolution time.Duration

	// OnWindow, if set, is called once every Window in which records were acknowledged.
	OnWindow func(Window)
	Window   time.Duration
	// OnProgress, if set, is called a few times a second with the share that is done.
	OnProgress func(share float64, soFar Throughput)
}

// Shard is one of Count workers, from 0. The zero value is the only one. In a merged result, Index is -1.
type Shard struct {
	Index int `json:"index"`
	Count int `json:"count"`
}

// Validate returns what a run would refuse.
func (w Workload) Validate() error {
	negative := min(w.Records, w.WarmupRecords) < 0 || min(w.Duration, w.WarmupTime, w.Resolution) < 0
	due := w.Rate * (w.Duration.Seconds() + w.WarmupTime.Seconds())
	switch {
	case (w.Records > 0) == (w.Duration > 0) || negative:
		return errors.New("a workload needs either a number of records or a duration, above 0")
	case w.WarmupRecords > 0 && w.WarmupRecords >= w.Records || w.WarmupTime > 0 && w.Duration == 0:
		return errors.New("the warm-up must be fewer records than the whole run, or a time before its duration")
	case w.Rate < 0 || math.IsNaN(w.Rate) || w.Poisson && w.Rate == 0:
		return errors.New("the rate must be 0 or more, and above 0 for Poisson arrivals")
	case due > 1e15:
		return errors.New("the rate and the duration may come to at most 10^15 records")
	case w.OnWindow != nil && w.Window <= 0:
		return errors.New("the reporting interval must be above 0")
	}
	return cmp.Or(w.validateWorkers(), w.Payload.validate(), w.Keys.validate())
}

func (w Workload) validateWorkers() error {
	switch {
	case w.Producers < 0 || w.Producers > maxClients:
		return fmt.Errorf("there may be up to %d producers", maxClients)
	case w.Shard.Index < 0 || w.Shard.Index >= max(w.Shard.Count, 1) || w.Shard.Count > maxShards:
		return fmt.Errorf("shards count from 0 to below their number, which may be up to %d", maxShards)
	case w.Shard.Count > 1 && w.StartAt.IsZero():
		return errors.New("shards need a start time in common")
	case !w.StartAt.IsZero() && time.Since(w.StartAt).Abs() > century:
		return errors.New("the start time must be within 100 years of now")
	}
	return nil
}

// withDefaults fills in the defaults, and turns the times of a paced run into records.
func (w Workload) withDefaults() Workload {
	w.Producers = max(w.Producers, 1)
	w.Shard.Count = max(w.Shard.Count, 1)
	// Longer times stand for "until interrupted", and sums of them would overflow.
	w.Duration = min(w.Duration, century/2)
	w.WarmupTime = min(w.WarmupTime, century/2)
	length := w.Duration + w.WarmupTime
	if w.Rate > 0 && w.Duration > 0 {
		w.WarmupRecords = int64(math.Round(w.Rate * w.WarmupTime.Seconds()))
		w.Records = w.WarmupRecords + max(int64(math.Round(w.Rate*w.Duration.Seconds())), 1)
	} else if w.Rate > 0 {
		length = pacer(w.Rate).due(w.Records)
	}
	w.Resolution = cmp.Or(w.Resolution, max((length/1000).Round(time.Second), time.Second))
	return w
}

// withoutOversized replaces values and keys that are above the limit by one block of zeros. Producers refuse them all
// the same, and the block takes no memory, where each producer would have filled one of its own.
func (w Workload) withoutOversized(limit int) Workload {
	size := w.Payload.RandomBytes
	if w.Keys.Order == OneKey {
		size += int(w.Keys.Count)
	}
	if size > limit {
		w.Keys = Keys{}
		w.Payload = Payload{Choices: [][]byte{make([]byte, size)}}
	}
	return w
}

func (w Workload) hasWarmup() bool { return w.WarmupRecords > 0 || w.WarmupTime > 0 }
