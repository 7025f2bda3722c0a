package offsets

import (
	"context"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// errLeftOut is retriable.
var errLeftOut = &client.Error{Code: kafka.NetworkException, Message: "the coordinator's reply left a partition out"}

// Commit makes one attempt, and returns the partitions that failed. A member without an ID stands outside the
// group, and may commit only while that is empty.
func Commit(
	ctx context.Context, c *client.Client, member client.GroupMember, commits Commits,
) (map[client.TopicPartition]error, error) {
	request := wire.Kmsg{Request: commitRequest(member, commits)}
	response, err := wire.CallKmsg[*kmsg.OffsetCommitResponse](ctx, c, client.GroupCoordinator(member.Group), request)
	if err != nil {
		return nil, err
	}
	failed := make(map[client.TopicPartition]error, len(commits))
	for tp := range commits {
		failed[tp] = errLeftOut
	}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			tp := client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}
			if p.ErrorCode == 0 {
				delete(failed, tp)
			} else {
				failed[tp] = partitionError(tp, p.ErrorCode)
			}
		}
	}
	return failed, nil
}

func commitRequest(member client.GroupMember, commits Commits) *kmsg.OffsetCommitRequest {
	const brokersRetention = -1
	request := &kmsg.OffsetCommitRequest{Group: member.Group, Generation: -1, RetentionTimeMillis: brokersRetention}
	if member.ID != "" {
		request.MemberID = member.ID
		request.Generation = member.Generation
		request.InstanceID = wire.Nullable(member.InstanceID)
	}
	byTopic := map[string][]kmsg.OffsetCommitRequestTopicPartition{}
	for tp, at := range commits {
		byTopic[tp.Topic] = append(byTopic[tp.Topic], kmsg.OffsetCommitRequestTopicPartition{
			Partition: tp.Partition, Offset: at.Offset, LeaderEpoch: at.LeaderEpoch, Metadata: &at.Metadata,
		})
	}
	for name, partitions := range byTopic {
		request.Topics = append(request.Topics, kmsg.OffsetCommitRequestTopic{Topic: name, Partitions: partitions})
	}
	return request
}
