package offsets

import (
	"context"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Commit makes one attempt, and returns the partitions that failed. A member without an ID stands outside the
// group, and may commit only while that is empty.
func Commit(ctx context.Context, c *client.Client, member client.GroupMember, commits Commits) (map[client.TopicPartition]error, error) {
	request := &kmsg.OffsetCommitRequest{Group: member.Group, Generation: -1}
	if member.ID != "" {
		request.MemberID, request.Generation, request.InstanceID = member.ID, member.Generation, wire.Nullable(member.InstanceID)
	}
	failed, byTopic := map[client.TopicPartition]error{}, map[string][]kmsg.OffsetCommitRequestTopicPartition{}
	for tp, at := range commits {
		byTopic[tp.Topic] = append(byTopic[tp.Topic],
			kmsg.OffsetCommitRequestTopicPartition{Partition: tp.Partition, Offset: at.Offset, LeaderEpoch: at.LeaderEpoch, Metadata: &at.Metadata})
		failed[tp] = errLeftOut
	}
	for name, partitions := range byTopic {
		request.Topics = append(request.Topics, kmsg.OffsetCommitRequestTopic{Topic: name, Partitions: partitions})
	}

	reply, err := wire.CallKmsg[*kmsg.OffsetCommitResponse](ctx, c, client.GroupCoordinator(member.Group), wire.Kmsg{Request: request})
	if err != nil {
		return nil, err
	}
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			tp := client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}
			if failed[tp] = partitionError(tp, p.ErrorCode); p.ErrorCode == 0 {
				delete(failed, tp)
			}
		}
	}
	return failed, nil
}

// errLeftOut is retriable.
var errLeftOut = &client.Error{Code: kafka.NetworkException, Message: "the coordinator's reply left a partition out"}
