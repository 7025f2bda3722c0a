package client

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"slices"
	"strconv"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// MetadataQuery selects the topics that [Client.Metadata] reports on. The zero value asks for brokers only.
type MetadataQuery struct {
	Topics    []string
	AllTopics bool
	// CreateTopics lets a cluster that has auto.create.topics.enable create the Topics that it lacks.
	CreateTopics bool
	// From is the broker to ask. Brokers learn of a change at slightly different times.
	From Route
}

// Metadata is one broker's view of the cluster.
type Metadata struct {
	ClusterID string
	Brokers   []Broker        // the live ones, by id
	Topics    []TopicMetadata // by name
}

// Topic returns the named topic. Its Err says so if there is none.
func (m Metadata) Topic(name string) TopicMetadata {
	at, found := slices.BinarySearchFunc(m.Topics, name, func(t TopicMetadata, name string) int { return cmp.Compare(t.Name, name) })
	if !found {
		return TopicMetadata{Name: name, Err: fmt.Errorf("topic %q: %w", name, &Error{Code: kafka.UnknownTopicOrPartition})}
	}
	return m.Topics[at]
}

// Partition returns one partition, or why it cannot.
func (m Metadata) Partition(tp TopicPartition) (PartitionMetadata, error) {
	topic := m.Topic(tp.Topic)
	if topic.Err == nil && (tp.Partition < 0 || int(tp.Partition) >= len(topic.Partitions)) {
		topic.Err = &Error{kafka.UnknownTopicOrPartition,
			fmt.Sprintf("partition %d is out of range: topic %q has partitions 0 to %d", tp.Partition, tp.Topic, len(topic.Partitions)-1)}
	}
	if topic.Err != nil {
		return PartitionMetadata{}, topic.Err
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

// Metadata asks the cluster, once. The answer never comes from a cache.
func (c *Client) Metadata(ctx context.Context, query MetadataQuery) (Metadata, error) {
	metadata, controller, err := askMetadata(ctx, c, query)
	if err == nil {
		c.rememberBrokers(metadata.Brokers, controller)
	}
	return metadata, err
}

func askMetadata(ctx context.Context, via kafka.RoundTripper, query MetadataQuery) (_ Metadata, controller int32, _ error) {
	request := &kmsg.MetadataRequest{AllowAutoTopicCreation: query.CreateTopics}
	if !query.AllTopics {
		request.Topics = make([]kmsg.MetadataRequestTopic, len(query.Topics))
		for i := range query.Topics {
			request.Topics[i].Topic = &query.Topics[i]
		}
	}
	reply, err := wire.CallKmsg[*kmsg.MetadataResponse](ctx, via, query.From, wire.Kmsg{Request: request})
	if err != nil {
		return Metadata{}, 0, err
	}
	if err := ErrorFor(reply.ErrorCode, ""); err != nil {
		return Metadata{}, 0, err
	}
	if len(reply.Brokers) == 0 {
		return Metadata{}, 0, &Error{kafka.LeaderNotAvailable, "the cluster lists no live broker; it may still be starting"}
	}

	metadata := Metadata{ClusterID: wire.Text(reply.ClusterID)}
	for _, broker := range reply.Brokers {
		metadata.Brokers = append(metadata.Brokers, Broker{ID: broker.NodeID, Host: broker.Host, Port: broker.Port, Rack: wire.Text(broker.Rack)})
	}
	for _, topic := range reply.Topics {
		metadata.Topics = append(metadata.Topics, topicMetadata(topic))
	}
	slices.SortFunc(metadata.Brokers, func(a, b Broker) int { return cmp.Compare(a.ID, b.ID) })
	slices.SortFunc(metadata.Topics, func(a, b TopicMetadata) int { return cmp.Compare(a.Name, b.Name) })
	return metadata, reply.ControllerID, nil
}

func topicMetadata(reply kmsg.MetadataResponseTopic) TopicMetadata {
	topic := TopicMetadata{Name: wire.Text(reply.Topic), ID: reply.TopicID, Internal: reply.IsInternal}
	if err := ErrorFor(reply.ErrorCode, ""); err != nil {
		topic.Err = fmt.Errorf("topic %q: %w", topic.Name, err)
		return topic
	}
	topic.Partitions = make([]PartitionMetadata, len(reply.Partitions))
	for i, p := range reply.Partitions {
		topic.Partitions[i] = PartitionMetadata{p.Partition, p.Leader, p.LeaderEpoch, p.Replicas, p.ISR}
	}
	slices.SortFunc(topic.Partitions, func(a, b PartitionMetadata) int { return cmp.Compare(a.ID, b.ID) })
	return topic
}

func (c *Client) rememberBrokers(brokers []Broker, controllerID int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.brokers = make(map[int32]Broker, len(brokers))
	for _, broker := range brokers {
		c.brokers[broker.ID] = broker
	}
	if broker, ok := c.brokers[controllerID]; ok {
		c.routes[Controller()] = broker
	}
}
