package perf

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// pollExpected polls for records that are known to be there. It gives up after the timeout, unless a quota is why
// they do not come.
func pollExpected(
	ctx context.Context, consumer *consume.Consumer, timeout time.Duration, quota *throttling,
) ([]consume.Record, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	records, err := consumer.Poll(limited)
	if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
		return records, err
	}
	if quota.within(timeout) {
		return records, nil
	}
	return records, fmt.Errorf("no record came for %v (default.api.timeout.ms): %w", timeout, err)
}

// endOffsets has an offset for each partition, or else an error.
func endOffsets(
	ctx context.Context, cluster *client.Client, partitions []client.TopicPartition, committed bool,
) (map[client.TopicPartition]int64, error) {
	ends := map[client.TopicPartition]int64{}
	query := offsets.Query{Time: offsets.Latest, Committed: committed}
	for partition, found := range offsets.List(ctx, cluster, partitions, query) {
		if found.Err != nil {
			return nil, found.Err
		}
		ends[partition] = found.Value.Offset
	}
	return ends, nil
}

// behind reports whether the consumer has yet to reach the end of one of its partitions.
func behind(consumer *consume.Consumer, ends map[client.TopicPartition]int64) bool {
	positions := consumer.Positions()
	for _, partition := range consumer.Assignment() {
		if positions[partition].Offset < ends[partition] {
			return true
		}
	}
	return false
}

func partitionsOf(topic client.TopicMetadata) (partitions []client.TopicPartition) {
	for _, p := range topic.Partitions {
		partitions = append(partitions, client.TopicPartition{Topic: topic.Name, Partition: p.ID})
	}
	return partitions
}
