// Package errcode holds the facts about Kafka's error codes. kafka-go names only those up to 106, and its
// Temporary is not the table that Kafka's own clients retry by.
package errcode

import (
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
)

// Retriable reports whether the Java client would try again after code.
func Retriable(code kafka.Error) bool {
	entry, _ := lookup(code)
	return entry.retriable
}

// Describe gives the name of code in Kafka's protocol, with a plain cause for those that brokers send
// without a message.
func Describe(code kafka.Error) string {
	entry, known := lookup(code)
	if !known {
		return fmt.Sprintf("Kafka error code %d", int(code))
	}
	if cause := plainCause(code); cause != "" {
		return fmt.Sprintf("%s (%s)", cause, entry.name)
	}
	return entry.name
}

// Exception returns the full name of the Java exception for err, which is what scripts match,
// or "" if err has no Kafka code.
func Exception(err error) string {
	var named interface{ JavaException() string }
	if errors.As(err, &named) {
		return "org.apache.kafka.common.errors." + named.JavaException()
	}
	code, ok := errors.AsType[kafka.Error](err)
	if !ok {
		return ""
	}
	entry, _ := lookup(code)
	if code == kafka.InvalidRecord {
		return "org.apache.kafka.common." + entry.exception
	}
	return "org.apache.kafka.common.errors." + entry.exception
}

func plainCause(code kafka.Error) string {
	switch code {
	case kafka.UnknownTopicOrPartition:
		return "the topic or partition does not exist"
	case kafka.InvalidTopic:
		return "the topic name is not legal, or the topic is internal"
	case kafka.LeaderNotAvailable, kafka.NotLeaderForPartition:
		return "the partition has no leader, or is changing it"
	case kafka.MessageSizeTooLarge:
		return "the record is larger than the topic's max.message.bytes"
	case kafka.NotEnoughReplicas, kafka.NotEnoughReplicasAfterAppend:
		return "fewer replicas are in sync than min.insync.replicas"
	case kafka.GroupCoordinatorNotAvailable:
		return "there is no coordinator; a new cluster needs enough brokers for its internal topics"
	case kafka.TopicAuthorizationFailed, kafka.GroupAuthorizationFailed, kafka.ClusterAuthorizationFailed,
		kafka.TransactionalIDAuthorizationFailed:
		return "not authorized; check the ACLs"
	case kafka.OutOfOrderSequenceNumber, kafka.UnknownProducerId:
		return "the broker lacks records that it acknowledged earlier"
	case kafka.ProducerFenced, kafka.InvalidProducerEpoch:
		return "a newer producer took over the transactional id, or the transaction timed out"
	case kafka.OffsetOutOfRange:
		return "the log does not have that offset"
	case kafka.FencedInstanceID:
		return "another consumer has joined with the same group.instance.id"
	case kafka.InconsistentGroupProtocol:
		return "the group's members have no partition.assignment.strategy in common with this one"
	case kafka.InvalidSessionTimeout:
		return "session.timeout.ms is outside the range that the broker allows"
	case kafka.UnknownMemberId:
		return "the group has members, and this client is not one of them"
	case kafka.GroupSubscribedToTopic:
		return "a member of the group reads the topic"
	case kafka.TopicDeletionDisabled:
		return "the cluster has delete.topic.enable=false"
	default:
		return ""
	}
}
