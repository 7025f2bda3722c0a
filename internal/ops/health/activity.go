package health

import (
	"context"
	"time"

	"github.com/kgo-cli/kgo/internal/ops/rate"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/internal/ops/usage"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Activity is one sample of a cluster that is being watched. What is not known, or not yet, is null.
type Activity struct {
	Time     time.Time        `json:"time"`
	Healthy  bool             `json:"healthy"`
	Problems []string         `json:"problems"`
	Brokers  []BrokerActivity `json:"brokers"`
	// Lagging has the stuck replicas first, and then those that are furthest behind.
	Lagging []LaggingReplica `json:"lagging_replicas"`

	Snapshot *snapshot.Snapshot `json:"-"`
}

// BrokerActivity counts records in the partitions that the broker leads.
type BrokerActivity struct {
	ID   int32 `json:"id"`
	Live bool  `json:"live"`
	snapshot.Load
	In *float64 `json:"in_per_second"`
	// Out adds up the rates at which consumer groups commit.
	Out *float64 `json:"out_per_second"`
}

// LaggingReplica is one that is not in sync.
type LaggingReplica struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Broker    int32  `json:"broker"`
	// State is "adding" for one that a reassignment makes, "down" with its broker, and otherwise "out-of-sync".
	State string `json:"state"`
	// BytesBehind compares its size with the leader's.
	BytesBehind      *int64   `json:"bytes_behind"`
	SecondsToCatchUp *float64 `json:"seconds_to_catch_up"`
	// Stuck is true if it has copied nothing for a while.
	Stuck bool `json:"stuck"`
}

// Tracker keeps what rates need of earlier samples. Its zero value is ready.
type Tracker struct {
	ends    rate.Meter[client.TopicPartition]
	commits rate.Meter[commit]
	sizes   rate.Meter[admin.Replica]
}

type commit struct {
	group string
	client.TopicPartition
}

// Sample reads the cluster. With an error the sample may lack something, or be nil.
func (t *Tracker) Sample(ctx context.Context, a *admin.Admin, now func() time.Time) (*Activity, error) {
	cluster, err := snapshot.Take(ctx, a, snapshot.Detail{Sizes: true, Health: true})
	if cluster == nil {
		return nil, err
	}
	sample := &Activity{Time: now(), Healthy: cluster.Healthy, Problems: cluster.Problems, Snapshot: cluster}
	sample.Lagging = t.lagging(cluster, sample.Time)

	ends := map[client.TopicPartition]int64{}
	for _, end := range a.ListOffsets(ctx, admin.LatestOffset, cluster.Readable()...) {
		if end.Err == nil {
			ends[end.TopicPartition] = end.Offset
		}
	}
	t.ends.Read(now(), ends)
	readers := t.readCommits(ctx, a, now)

	led := map[int32][]client.TopicPartition{}
	read := map[int32][]commit{}
	for _, p := range cluster.Partitions {
		if p.Leader != nil {
			led[*p.Leader] = append(led[*p.Leader], p.ID())
			read[*p.Leader] = append(read[*p.Leader], readers[p.ID()]...)
		}
	}
	for _, broker := range cluster.Brokers {
		entry := BrokerActivity{ID: broker.ID, Live: broker.Live, Load: broker.Load, In: sumOfRates(&t.ends, led[broker.ID])}
		if readers != nil {
			entry.Out = sumOfRates(&t.commits, read[broker.ID])
		}
		sample.Brokers = append(sample.Brokers, entry)
	}
	return sample, err
}

// sumOfRates passes over counters that are new, since on a large cluster some always are. It is nil if all are.
func sumOfRates[K comparable](meter *rate.Meter[K], keys []K) *float64 {
	var sum float64
	known := len(keys) == 0
	for _, key := range keys {
		if perSecond := meter.PerSecond(key); perSecond != nil {
			sum += *perSecond
			known = true
		}
	}
	if !known {
		return nil
	}
	return &sum
}

// readCommits returns the commits by partition, or nil if some groups cannot be read.
func (t *Tracker) readCommits(
	ctx context.Context, a *admin.Admin, now func() time.Time,
) map[client.TopicPartition][]commit {
	groups, err := usage.Groups(ctx, a)
	if err != nil {
		return nil
	}
	offsets := map[commit]int64{}
	readers := map[client.TopicPartition][]commit{}
	for _, group := range groups {
		for _, p := range group.Partitions {
			if p.Committed.Offset >= 0 {
				key := commit{group: group.ID, TopicPartition: p.TopicPartition}
				offsets[key] = p.Committed.Offset
				readers[p.TopicPartition] = append(readers[p.TopicPartition], key)
			}
		}
	}
	t.commits.Read(now(), offsets)
	return readers
}
