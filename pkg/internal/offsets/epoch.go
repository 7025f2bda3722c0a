package offsets

import (
	"context"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// EpochQuery asks a partition's leader, of the Current epoch, where an earlier one ended.
type EpochQuery struct {
	client.TopicPartition
	Current, Earlier int32
}

// EpochEnds makes one attempt at one leader. An Offset of -1 means that it knows nothing of the epoch.
func EpochEnds(ctx context.Context, c *client.Client, leader client.Route, queries []EpochQuery, report each.Report[client.TopicPartition, Found]) error {
	byTopic := map[string][]kmsg.OffsetForLeaderEpochRequestTopicPartition{}
	for _, q := range queries {
		byTopic[q.Topic] = append(byTopic[q.Topic],
			kmsg.OffsetForLeaderEpochRequestTopicPartition{Partition: q.Partition, CurrentLeaderEpoch: q.Current, LeaderEpoch: q.Earlier})
	}
	request := &kmsg.OffsetForLeaderEpochRequest{ReplicaID: -1}
	for name, partitions := range byTopic {
		request.Topics = append(request.Topics, kmsg.OffsetForLeaderEpochRequestTopic{Topic: name, Partitions: partitions})
	}
	reply, err := wire.CallKmsg[*kmsg.OffsetForLeaderEpochResponse](ctx, c, leader, wire.Kmsg{Request: request})
	if err != nil {
		return err
	}
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			tp := client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}
			report(tp, Found{Offset: p.EndOffset, LeaderEpoch: p.LeaderEpoch}, partitionError(tp, p.ErrorCode))
		}
	}
	return nil
}
