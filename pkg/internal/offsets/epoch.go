package offsets

import (
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// Leader is a broker, and the epoch in which it leads a partition. An Epoch of -1 fences nothing.
type Leader struct{ ID, Epoch int32 }

// Leaders is for a caller that follows leaders by itself. Its methods ask about all of its partitions, once.
type Leaders map[client.TopicPartition]Leader

func (l Leaders) ask(ctx context.Context, send func(client.Route, []client.TopicPartition, reportFound) error) Results {
	route := func(tp client.TopicPartition) client.Route { return client.BrokerID(l[tp].ID) }
	attempt := func(_ context.Context, partitions []client.TopicPartition, report reportFound) error {
		each.Route(partitions, route, report, func(to client.Route, led []client.TopicPartition) error {
			return send(to, led, report)
		})
		return nil
	}
	return each.Once(ctx, slices.Collect(maps.Keys(l)), attempt)
}

// EpochEnds asks where an earlier leader epoch of each partition ended. An Offset of -1 means that the leader knows
// nothing of that epoch.
func (l Leaders) EpochEnds(ctx context.Context, c *client.Client, epochs map[client.TopicPartition]int32) Results {
	return l.ask(ctx, func(to client.Route, led []client.TopicPartition, report reportFound) error {
		request := &kmsg.OffsetForLeaderEpochRequest{ReplicaID: -1}
		for name, ids := range bytopic.Group(led) {
			topic := kmsg.OffsetForLeaderEpochRequestTopic{Topic: name}
			for _, id := range ids {
				tp := client.TopicPartition{Topic: name, Partition: id}
				topic.Partitions = append(topic.Partitions, kmsg.OffsetForLeaderEpochRequestTopicPartition{
					Partition: id, CurrentLeaderEpoch: l[tp].Epoch, LeaderEpoch: epochs[tp],
				})
			}
			request.Topics = append(request.Topics, topic)
		}
		// Version 2 cannot say that it comes from a consumer, and needs a broker's rights.
		const firstForConsumers = 3
		message := wire.Kmsg{Request: request, MinVersion: firstForConsumers}
		response, err := wire.CallKmsg[*kmsg.OffsetForLeaderEpochResponse](ctx, c, to, message)
		if err != nil {
			return err
		}
		for _, topic := range response.Topics {
			for _, p := range topic.Partitions {
				tp := client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}
				report(tp, Found{Offset: p.EndOffset, LeaderEpoch: p.LeaderEpoch}, partitionError(tp, p.ErrorCode))
			}
		}
		return nil
	})
}
