package wire

import (
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// ConsumerProtocol is the protocol type of consumer groups, as opposed to those of Connect and others.
const ConsumerProtocol = "consumer"

// embeddedVersion is that of what members of a classic group tell each other. Each version only adds fields at
// the end, so any client reads any. kafka-go fails on those above 1, and so kmsg is used.
const embeddedVersion = 3

// Subscription is what a member of a classic group tells the leader.
type Subscription struct {
	Topics   []string
	UserData []byte
	// Owned is what the member was given in that Generation and still holds, by topic.
	Owned      map[string][]int32
	Generation int32
	Rack       string
}

// Share is the assignment that the leader gives one member.
type Share struct {
	Partitions map[string][]int32
	UserData   []byte
}

// EncodeSubscription writes a member's metadata for JoinGroup.
func EncodeSubscription(s Subscription) []byte {
	message := kmsg.ConsumerMemberMetadata{
		Version: embeddedVersion, Topics: s.Topics, UserData: s.UserData,
		Generation: s.Generation, Rack: Nullable(s.Rack),
	}
	for topic, ids := range s.Owned {
		owned := kmsg.ConsumerMemberMetadataOwnedPartition{Topic: topic, Partitions: ids}
		message.OwnedPartitions = append(message.OwnedPartitions, owned)
	}
	return message.AppendTo(nil)
}

// DecodeSubscription reads any version.
func DecodeSubscription(data []byte) (Subscription, error) {
	var message kmsg.ConsumerMemberMetadata
	if err := message.ReadFrom(data); err != nil {
		return Subscription{}, fmt.Errorf("a member's subscription: %w", ErrMalformed)
	}
	s := Subscription{
		Topics: message.Topics, UserData: message.UserData, Owned: map[string][]int32{},
		Generation: message.Generation, Rack: Text(message.Rack),
	}
	for _, topic := range message.OwnedPartitions {
		s.Owned[topic.Topic] = append(s.Owned[topic.Topic], topic.Partitions...)
	}
	return s, nil
}

// EncodeShare writes a member's assignment for SyncGroup.
func EncodeShare(share Share) []byte {
	message := kmsg.ConsumerMemberAssignment{Version: embeddedVersion, UserData: share.UserData}
	for topic, ids := range share.Partitions {
		message.Topics = append(message.Topics, kmsg.ConsumerMemberAssignmentTopic{Topic: topic, Partitions: ids})
	}
	return message.AppendTo(nil)
}

// DecodeShare takes no bytes as no partitions.
func DecodeShare(data []byte) (Share, error) {
	share := Share{Partitions: map[string][]int32{}}
	if len(data) == 0 {
		return share, nil
	}
	var message kmsg.ConsumerMemberAssignment
	if err := message.ReadFrom(data); err != nil {
		return Share{}, fmt.Errorf("a member's assignment: %w", ErrMalformed)
	}
	share.UserData = message.UserData
	for _, topic := range message.Topics {
		share.Partitions[topic.Topic] = append(share.Partitions[topic.Topic], topic.Partitions...)
	}
	return share, nil
}
