package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// view is one broker's answer to a MetadataQuery.
type view struct {
	Metadata
	controller int32
	from       string // the address that was asked
}

// askView asks the broker that query.From leads to.
func (c *Client) askView(ctx context.Context, query MetadataQuery) (view, error) {
	conn, err := c.sharedConnTo(ctx, query.From)
	if err != nil {
		return view{}, err
	}
	answer, err := conn.askView(ctx, query)
	return answer, explainHangUp(ctx, conn, err)
}

func (c *Conn) askView(ctx context.Context, query MetadataQuery) (answer view, err error) {
	if query.CreateTopics {
		query.CreateTopics, err = c.mayCreateTopics(ctx)
		if err != nil {
			return view{}, err
		}
	}
	if c.config.usesControllers() {
		answer, err = c.askControllers(ctx, query)
	} else {
		answer, err = c.askBroker(ctx, query)
	}
	if id := answer.ClusterID; err == nil {
		c.clusterID.Store(&id)
	}
	return answer, err
}

func (c *Conn) askBroker(ctx context.Context, query MetadataQuery) (view, error) {
	// Before this version a broker may create any topic that is named, so all topics are asked for instead.
	const firstWithoutCreation = 4
	named := !query.AllTopics && len(query.Topics) > 0
	filter := named && !query.CreateTopics && c.capabilities.MaxVersion(protocol.Metadata) < firstWithoutCreation

	request := &kmsg.MetadataRequest{AllowAutoTopicCreation: query.CreateTopics}
	if !query.AllTopics && !filter {
		request.Topics = make([]kmsg.MetadataRequestTopic, len(query.Topics))
		for i := range query.Topics {
			request.Topics[i].Topic = &query.Topics[i]
		}
	}
	reply, err := wire.CallKmsg[*kmsg.MetadataResponse](ctx, onlyTo{c}, nil, wire.Kmsg{Request: request})
	switch {
	case errors.Is(err, ErrUnsupported) && c.capabilities.isController():
		return view{}, unsupported(fmt.Sprintf(
			"%s is a KRaft controller, not a broker; give a broker's address, or use bootstrap.controllers", c.address))
	case err != nil:
		return view{}, err
	case kafka.Error(reply.ErrorCode) == rebootstrapRequired:
		return view{}, &connectionError{address: c.address, cause: errRebootstrapRequired}
	case reply.ErrorCode != 0:
		return view{}, ErrorFor(reply.ErrorCode, "")
	case len(reply.Brokers) == 0:
		const message = "the cluster lists no live broker; it may still be starting"
		return view{}, &Error{Code: kafka.LeaderNotAvailable, Message: message}
	}
	metadata := metadataOf(reply)
	if filter {
		metadata.Topics = only(metadata, query.Topics)
	}
	return view{Metadata: metadata, controller: reply.ControllerID, from: c.address}, nil
}

func only(all Metadata, names []string) (topics []TopicMetadata) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		topics = append(topics, all.Topic(name))
	}
	return topics
}

func metadataOf(reply *kmsg.MetadataResponse) Metadata {
	metadata := Metadata{ClusterID: wire.Text(reply.ClusterID)}
	for _, b := range reply.Brokers {
		broker := Broker{ID: b.NodeID, Host: b.Host, Port: b.Port, Rack: wire.Text(b.Rack)}
		metadata.Brokers = append(metadata.Brokers, broker)
	}
	for _, topic := range reply.Topics {
		metadata.Topics = append(metadata.Topics, topicMetadata(topic))
	}
	slices.SortFunc(metadata.Brokers, compareBrokers)
	slices.SortFunc(metadata.Topics, func(a, b TopicMetadata) int { return cmp.Compare(a.Name, b.Name) })
	return metadata
}

func compareBrokers(a, b Broker) int { return cmp.Compare(a.ID, b.ID) }

func topicMetadata(reply kmsg.MetadataResponseTopic) TopicMetadata {
	topic := TopicMetadata{Name: wire.Text(reply.Topic), ID: reply.TopicID, Internal: reply.IsInternal}
	if err := ErrorFor(reply.ErrorCode, ""); err != nil {
		topic.Err = fmt.Errorf("topic %q: %w", topic.Name, err)
		return topic
	}
	topic.Partitions = make([]PartitionMetadata, len(reply.Partitions))
	for i, p := range reply.Partitions {
		topic.Partitions[i] = PartitionMetadata{
			ID: p.Partition, Leader: p.Leader, LeaderEpoch: p.LeaderEpoch, Replicas: p.Replicas, ISR: p.ISR,
		}
	}
	slices.SortFunc(topic.Partitions, func(a, b PartitionMetadata) int { return cmp.Compare(a.ID, b.ID) })
	return topic
}
