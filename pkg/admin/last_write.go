package admin

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
)

// PartitionTime is a time in a partition, or says in Err why there is none.
type PartitionTime struct {
	client.TopicPartition
	// Time is zero if the partition has no record with a timestamp.
	Time time.Time
	Err  error
}

// NewestTimestamps returns, sorted, the highest timestamp among each partition's records. It needs Kafka 3.0.
func (a *Admin) NewestTimestamps(ctx context.Context, partitions ...client.TopicPartition) (times []PartitionTime) {
	found := a.readLogs(ctx, map[int64][]client.TopicPartition{MaxTimestampOffset: partitions})[MaxTimestampOffset]
	for _, tp := range slices.SortedFunc(maps.Keys(found), client.TopicPartition.Compare) {
		newest := PartitionTime{TopicPartition: tp, Err: found[tp].Err}
		if record := found[tp].Value; newest.Err == nil && record.Offset >= 0 && record.Timestamp >= 0 {
			newest.Time = time.UnixMilli(record.Timestamp)
		}
		times = append(times, newest)
	}
	return times
}
