package wire

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/assign"
)

// ConsumerProtocol is the protocol type of consumer groups, as opposed to those of Connect and others.
const ConsumerProtocol = "consumer"

// embeddedVersion is that of what members of a classic group tell each other. Each version only adds fields at
// the end, so any client reads any. kafka-go fails on those above 1, and so kmsg is used.
const embeddedVersion = 3

// EncodeSubscription writes what a member tells the leader.
func EncodeSubscription(member assign.Member, rack string) []byte {
	subscription := kmsg.ConsumerMemberMetadata{
		Version: embeddedVersion, Topics: member.Topics, UserData: member.UserData, Generation: member.Generation, Rack: Nullable(rack),
	}
	for topic, ids := range member.Owned {
		subscription.OwnedPartitions = append(subscription.OwnedPartitions, kmsg.ConsumerMemberMetadataOwnedPartition{Topic: topic, Partitions: ids})
	}
	return subscription.AppendTo(nil)
}

// DecodeSubscription leaves the member's ids empty.
func DecodeSubscription(data []byte) (assign.Member, error) {
	var subscription kmsg.ConsumerMemberMetadata
	if subscription.ReadFrom(data) != nil {
		return assign.Member{}, fmt.Errorf("a member's subscription: %w", ErrMalformed)
	}
	member := assign.Member{Topics: subscription.Topics, UserData: subscription.UserData, Generation: subscription.Generation, Owned: assign.Partitions{}}
	for _, topic := range subscription.OwnedPartitions {
		member.Owned[topic.Topic] = append(member.Owned[topic.Topic], topic.Partitions...)
	}
	return member, nil
}

// EncodeShare writes what the leader gives one member.
func EncodeShare(share assign.Share) []byte {
	assignment := kmsg.ConsumerMemberAssignment{Version: embeddedVersion, UserData: share.UserData}
	for topic, ids := range share.Partitions {
		assignment.Topics = append(assignment.Topics, kmsg.ConsumerMemberAssignmentTopic{Topic: topic, Partitions: ids})
	}
	return assignment.AppendTo(nil)
}

// DecodeShare takes no bytes as no partitions.
func DecodeShare(data []byte) (assign.Share, error) {
	var assignment kmsg.ConsumerMemberAssignment
	if len(data) > 0 && assignment.ReadFrom(data) != nil {
		return assign.Share{}, fmt.Errorf("a member's assignment: %w", ErrMalformed)
	}
	share := assign.Share{Partitions: assign.Partitions{}, UserData: assignment.UserData}
	for _, topic := range assignment.Topics {
		share.Partitions[topic.Topic] = append(share.Partitions[topic.Topic], topic.Partitions...)
	}
	return share, nil
}
