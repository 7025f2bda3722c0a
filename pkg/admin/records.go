package admin

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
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
	return partitionOffsets(offsets.List(ctx, a.client, partitions, offsets.Query{Time: time}))
}

// DeleteRecords deletes each partition's records before an offset, or all of them for [LatestOffset]. It returns
// where the logs now start, sorted.
func (a *Admin) DeleteRecords(ctx context.Context, before map[client.TopicPartition]int64) []PartitionOffset {
	type report = each.Report[client.TopicPartition, offsets.Found]
	return partitionOffsets(each.Leader(ctx, a.client, slices.Collect(maps.Keys(before)), func(ctx context.Context, to client.Route, led []client.TopicPartition, report report) error {
		request := &kmsg.DeleteRecordsRequest{TimeoutMillis: a.brokerTimeout()}
		request.Topics = byTopic(led, func(name string, ids []int32) (topic kmsg.DeleteRecordsRequestTopic) {
			topic.Topic = name
			for _, id := range ids {
				topic.Partitions = append(topic.Partitions, kmsg.DeleteRecordsRequestTopicPartition{Partition: id, Offset: before[client.TopicPartition{Topic: name, Partition: id}]})
			}
			return topic
		})
		reply, err := wire.CallKmsg[*kmsg.DeleteRecordsResponse](ctx, a.client, to, wire.Kmsg{Request: request})
		if err != nil {
			return err
		}
		for _, topic := range reply.Topics {
			for _, p := range topic.Partitions {
				report(client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}, offsets.Found{Offset: p.LowWatermark}, client.ErrorFor(p.ErrorCode, ""))
			}
		}
		return nil
	}))
}

func partitionOffsets(outcomes map[client.TopicPartition]each.Outcome[offsets.Found]) (results []PartitionOffset) {
	for _, tp := range slices.SortedFunc(maps.Keys(outcomes), client.TopicPartition.Compare) {
		result := PartitionOffset{tp, outcomes[tp].Value.Offset, outcomes[tp].Err}
		if result.Err != nil {
			result.Offset = -1
		}
		results = append(results, result)
	}
	return results
}
