package client

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/segmentio/kafka-go"
)

// MetadataQuery selects the topics that [Client.Metadata] reports on. The zero value asks for brokers only.
type MetadataQuery struct {
	Topics    []string
	AllTopics bool
	// CreateTopics lets a cluster that has auto.create.topics.enable create the Topics that it lacks.
	CreateTopics bool
	// From, if set, asks for that broker's own view. Brokers learn of a change at different times.
	From Route
}

// Metadata describes a cluster's brokers and some of its topics.
type Metadata struct {
	ClusterID string
	Brokers   []Broker        // the live ones, by id
	Topics    []TopicMetadata // by name
}

// Topic returns the named topic. Its Err says so if there is none.
func (m Metadata) Topic(name string) TopicMetadata {
	byName := func(topic TopicMetadata, name string) int { return cmp.Compare(topic.Name, name) }
	at, found := slices.BinarySearchFunc(m.Topics, name, byName)
	if !found {
		err := fmt.Errorf("topic %q: %w", name, &Error{Code: kafka.UnknownTopicOrPartition})
		return TopicMetadata{Name: name, Err: err}
	}
	return m.Topics[at]
}

// Partition returns one partition, or why it cannot.
func (m Metadata) Partition(tp TopicPartition) (PartitionMetadata, error) {
	topic := m.Topic(tp.Topic)
	if topic.Err != nil {
		return PartitionMetadata{}, topic.Err
	}
	if tp.Partition < 0 || int(tp.Partition) >= len(topic.Partitions) {
		message := fmt.Sprintf("partition %d is out of range: topic %q has partitions 0 to %d",
			tp.Partition, tp.Topic, len(topic.Partitions)-1)
		return PartitionMetadata{}, &Error{Code: kafka.UnknownTopicOrPartition, Message: message}
	}
	return topic.Partitions[tp.Partition], nil
}

// Broker is a broker as it advertises itself.
type Broker struct {
	ID   int32
	Host string
	Port int32
	// Rack is empty if the broker has none, and in a [Coordinator].
	Rack string
}

// Address is the broker's host:port.
func (b Broker) Address() string { return net.JoinHostPort(b.Host, strconv.Itoa(int(b.Port))) }

// TopicMetadata describes a topic, or says in Err why it cannot.
type TopicMetadata struct {
	Name       string
	ID         TopicID
	Internal   bool
	Partitions []PartitionMetadata // by id
	Err        error
}

// NoLeader is the Leader of a partition that has none.
const NoLeader int32 = -1

// PartitionMetadata says where a partition lives.
type PartitionMetadata struct {
	ID          int32
	Leader      int32
	LeaderEpoch int32
	Replicas    []int32 // the preferred leader first
	ISR         []int32
}

// TopicID tells a topic from an earlier one of the same name. It is zero before Kafka 2.8.
type TopicID [16]byte

// ParseTopicID reads the form that [TopicID.String] and Kafka's tools print.
func ParseTopicID(text string) (TopicID, error) {
	raw, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || len(raw) != len(TopicID{}) {
		return TopicID{}, fmt.Errorf("%q is not a topic id, which is 22 characters of URL-safe base64", text)
	}
	return TopicID(raw), nil
}

func (id TopicID) String() string { return base64.RawURLEncoding.EncodeToString(id[:]) }
