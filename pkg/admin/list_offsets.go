package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// The times that [Admin.ListOffsets] takes for places in a log. The last four need Kafka 3.0, 3.5, 3.9 and 4.2.
const (
	LatestOffset int64 = -1 - iota
	EarliestOffset
	MaxTimestampOffset
	EarliestLocalOffset
	LatestTieredOffset
	EarliestPendingUploadOffset
)

// PartitionOffset is a place in a partition, or says in Err why there is none.
type PartitionOffset struct {
	client.TopicPartition
	// Offset is -1 if the partition has no such place.
	Offset int64
	Err    error
}

// ListOffsets returns, sorted, the offset of each partition's first record from a time on, in milliseconds since 1970.
func (a *Admin) ListOffsets(ctx context.Context, time int64, partitions ...client.TopicPartition) []PartitionOffset {
	return partitionOffsets(a.readLogs(ctx, map[int64][]client.TopicPartition{time: partitions})[time])
}

func partitionOffsets(outcomes foundOffsets) (results []PartitionOffset) {
	for _, tp := range slices.SortedFunc(maps.Keys(outcomes), client.TopicPartition.Compare) {
		result := PartitionOffset{TopicPartition: tp, Offset: outcomes[tp].Value.Offset, Err: outcomes[tp].Err}
		if result.Err != nil {
			result.Offset = -1
		}
		results = append(results, result)
	}
	return results
}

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

// StableOffset is how far a partition can be read, or says in Err why that is not known.
type StableOffset struct {
	client.TopicPartition
	// LastStable is where read_committed consumers stop. It is below HighWatermark only while a transaction is open.
	LastStable, HighWatermark int64
	Err                       error
}

// ListStableOffsets returns one result for each partition, sorted.
func (a *Admin) ListStableOffsets(ctx context.Context, partitions ...client.TopicPartition) (results []StableOffset) {
	// The ends come first, so that records which arrive in between are not taken for uncommitted ones.
	ends := a.ListOffsets(ctx, LatestOffset, partitions...)
	var answered []client.TopicPartition
	for _, end := range ends {
		if end.Err == nil {
			answered = append(answered, end.TopicPartition)
		}
	}
	stable := offsets.List(ctx, a.client, answered, offsets.Query{Time: offsets.Latest, Committed: true})
	for _, end := range ends {
		found := stable[end.TopicPartition]
		results = append(results, StableOffset{
			TopicPartition: end.TopicPartition, LastStable: min(found.Value.Offset, end.Offset), HighWatermark: end.Offset,
			Err: cmp.Or(end.Err, found.Err),
		})
	}
	return results
}
