package client

import (
	"cmp"
	"fmt"
)

// TopicPartition names one partition.
type TopicPartition struct {
	Topic     string
	Partition int32
}

// String is Kafka's form, such as orders-3.
func (tp TopicPartition) String() string { return fmt.Sprintf("%s-%d", tp.Topic, tp.Partition) }

// Compare orders partitions by topic, then by number.
func (tp TopicPartition) Compare(other TopicPartition) int {
	return cmp.Or(cmp.Compare(tp.Topic, other.Topic), cmp.Compare(tp.Partition, other.Partition))
}

// GroupMember says on whose behalf offsets are committed, so that the coordinator can refuse a member that has
// lost its partitions. A consumer that assigns its own partitions sets Group alone.
type GroupMember struct {
	Group      string
	ID         string
	InstanceID string // group.instance.id
	Generation int32  // or the member epoch, under group.protocol=consumer
}

// Offset is a group's place in a partition.
type Offset struct {
	// Offset is that of the next record to read.
	Offset int64
	// LeaderEpoch is that of the last record read, or -1. With it a consumer can tell that the log was truncated.
	LeaderEpoch int32
	// Metadata is the committer's own note.
	Metadata string
}
