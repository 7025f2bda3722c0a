package admin

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// DeleteRecords deletes each partition's records before an offset, or all of them for [LatestOffset]. It returns
// where the logs now start, sorted.
func (a *Admin) DeleteRecords(ctx context.Context, before map[client.TopicPartition]int64) []PartitionOffset {
	if a.dryRun {
		return a.checkDeleteRecords(ctx, before)
	}
	type report = each.Report[client.TopicPartition, offsets.Found]
	ask := func(ctx context.Context, to client.Route, led []client.TopicPartition, report report) error {
		request := &kmsg.DeleteRecordsRequest{TimeoutMillis: a.brokerTimeout()}
		request.Topics = byTopic(led, func(name string, ids []int32) kmsg.DeleteRecordsRequestTopic {
			topic := kmsg.DeleteRecordsRequestTopic{Topic: name}
			for _, id := range ids {
				topic.Partitions = append(topic.Partitions,
					kmsg.DeleteRecordsRequestTopicPartition{Partition: id, Offset: before[partitionOf(name, id)]})
			}
			return topic
		})
		reply, err := call[*kmsg.DeleteRecordsResponse](ctx, a, to, request)
		if err != nil {
			return err
		}
		for _, topic := range reply.Topics {
			for _, p := range topic.Partitions {
				start := offsets.Found{Offset: p.LowWatermark}
				report(partitionOf(topic.Topic, p.Partition), start, client.ErrorFor(p.ErrorCode, ""))
			}
		}
		return nil
	}
	partitions := slices.Collect(maps.Keys(before))
	if err := a.learnLeaders(ctx, partitions); err != nil {
		return partitionOffsets(failAll(partitions, err))
	}
	return partitionOffsets(each.Leader(ctx, a.client, partitions, ask))
}
