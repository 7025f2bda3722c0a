// Package usage says what topics hold, and who uses them.
package usage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Topic is one topic's use. What could not be read is nil.
type Topic struct {
	Name       string `json:"name"`
	Partitions int    `json:"partition_count"`
	// Bytes is the size of one copy on the brokers' disks, and DiskBytes that of all live replicas. Neither has what
	// is only in tiered storage.
	Bytes     *int64 `json:"bytes"`
	DiskBytes *int64 `json:"disk_bytes"`
	// Records counts offsets, among which are transaction markers and the gaps of compaction.
	Records *int64 `json:"records"`
	// LastWrite is the newest timestamp. It is also nil for an empty topic, and before Kafka 3.0.
	LastWrite *time.Time `json:"last_write"`
	// Groups are the consumer groups that hold or have committed a partition.
	Groups []string `json:"groups"`
	// Skew is the size of the largest partition over the mean. It is also nil for an empty topic.
	Skew *float64 `json:"skew"`
}

// Measure returns all that it can read of the topics, beside the errors of the rest.
func Measure(ctx context.Context, a *admin.Admin, topics []admin.Topic) ([]Topic, []error) {
	partitions := PartitionsOf(topics...)
	sizes, sizeErr := readSizes(ctx, a)
	records, recordErr := countRecords(ctx, a, partitions)
	writes, writeErr := lastWrites(ctx, a, partitions)
	groups, groupErr := Groups(ctx, a)
	readers := readersOf(groups)

	measured := make([]Topic, len(topics))
	for i, topic := range topics {
		own := PartitionsOf(topic)
		m := Topic{
			Name: topic.Name, Partitions: len(own), LastWrite: writes[topic.Name], Records: sum(records, own),
			Bytes: sum(sizes.largest, own), DiskBytes: sum(sizes.total, own), Groups: readers[topic.Name],
		}
		if m.Groups == nil && groupErr == nil {
			m.Groups = []string{}
		}
		if m.Bytes != nil && *m.Bytes > 0 {
			bySize := func(a, b client.TopicPartition) int { return cmp.Compare(sizes.largest[a], sizes.largest[b]) }
			m.Skew = new(float64(sizes.largest[slices.MaxFunc(own, bySize)]) * float64(len(own)) / float64(*m.Bytes))
		}
		measured[i] = m
	}
	return measured, []error{
		about("sizes", sizeErr), about("records", recordErr), about("last writes", writeErr), about("groups", groupErr),
	}
}

func about(figures string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("not all %s are known: %w", figures, err)
}

// PartitionsOf lists the partitions of topics.
func PartitionsOf(topics ...admin.Topic) (partitions []client.TopicPartition) {
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			partitions = append(partitions, client.TopicPartition{Topic: topic.Name, Partition: p.ID})
		}
	}
	return partitions
}

// sum is nil unless each partition has a figure.
func sum(figures map[client.TopicPartition]int64, partitions []client.TopicPartition) *int64 {
	var total int64
	for _, tp := range partitions {
		figure, known := figures[tp]
		if !known {
			return nil
		}
		total += figure
	}
	return &total
}

// sizes has each partition's largest replica, and the total of them all.
type sizes struct {
	largest, total map[client.TopicPartition]int64
}

func readSizes(ctx context.Context, a *admin.Admin) (found sizes, err error) {
	cluster, err := a.DescribeCluster(ctx)
	if err != nil {
		return found, err
	}
	found = sizes{largest: map[client.TopicPartition]int64{}, total: map[client.TopicPartition]int64{}}
	for _, broker := range a.DescribeLogDirs(ctx, cluster.BrokerIDs()...) {
		err = cmp.Or(err, broker.Err)
		for _, dir := range broker.Dirs {
			for _, log := range dir.Logs {
				found.largest[log.TopicPartition] = max(found.largest[log.TopicPartition], log.Bytes)
				found.total[log.TopicPartition] += log.Bytes
			}
		}
	}
	if err != nil {
		clear(found.total)
	}
	return found, err
}

func countRecords(
	ctx context.Context, a *admin.Admin, partitions []client.TopicPartition,
) (counts map[client.TopicPartition]int64, err error) {
	counts = map[client.TopicPartition]int64{}
	starts := a.ListOffsets(ctx, admin.EarliestOffset, partitions...)
	for i, end := range a.ListOffsets(ctx, admin.LatestOffset, partitions...) {
		if failure := cmp.Or(starts[i].Err, end.Err); failure != nil {
			err = cmp.Or(err, failure)
			continue
		}
		counts[end.TopicPartition] = end.Offset - starts[i].Offset
	}
	return counts, err
}

func lastWrites(
	ctx context.Context, a *admin.Admin, partitions []client.TopicPartition,
) (byTopic map[string]*time.Time, err error) {
	byTopic = map[string]*time.Time{}
	for _, newest := range a.NewestTimestamps(ctx, partitions...) {
		if !errors.Is(newest.Err, kafka.UnsupportedVersion) {
			err = cmp.Or(err, newest.Err)
		}
		if last := byTopic[newest.Topic]; !newest.Time.IsZero() && (last == nil || newest.Time.After(*last)) {
			byTopic[newest.Topic] = new(newest.Time.UTC())
		}
	}
	return byTopic, err
}
