package sandbox

import (
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// maxPartitions is the limit of a Kafka controller for one request.
const maxPartitions = 10_000

func refusal(code kafka.Error, message string) error {
	return &client.Error{Code: code, Message: message}
}

func onWire(err error) (code int16, message *string) {
	if err == nil {
		return 0, nil
	}
	known, ok := errors.AsType[kafka.Error](err)
	if !ok {
		known = kafka.Unknown
	}
	return int16(known), new(err.Error())
}

// createTopics hands kfake an empty request, and does the work itself when that one's turn comes.
func (s *Sandbox) createTopics(request *kmsg.CreateTopicsRequest) func(*kmsg.CreateTopicsResponse) {
	topics := request.Topics
	request.Topics = nil
	return func(reply *kmsg.CreateTopicsResponse) {
		for _, topic := range topics {
			result := kmsg.NewCreateTopicsResponseTopic()
			result.Topic = topic.Topic
			result.ErrorCode, result.ErrorMessage = onWire(s.createTopic(topic, request.ValidateOnly))
			if info := s.Fake.TopicInfo(topic.Topic); info != nil && result.ErrorCode == 0 {
				replicas := s.replicas[topic.Topic]
				result.TopicID, result.NumPartitions, result.ReplicationFactor = info.TopicID, int32(len(replicas)), int16(len(replicas[0]))
			}
			reply.Topics = append(reply.Topics, result)
		}
	}
}

func (s *Sandbox) createTopic(topic kmsg.CreateTopicsRequestTopic, validateOnly bool) error {
	if err := topicpattern.Check(topic.Topic); err != nil {
		return refusal(kafka.InvalidTopic, "Topic name is invalid: "+err.Error())
	}
	if s.Fake.TopicInfo(topic.Topic) != nil {
		return refusal(kafka.TopicAlreadyExists, fmt.Sprintf("Topic '%s' already exists.", topic.Topic))
	}
	configs := map[string]string{}
	for _, config := range topic.Configs {
		configs[config.Name] = wire.Text(config.Value)
		if err := checkConfig(config.Name, configs[config.Name]); err != nil {
			return refusal(kafka.InvalidConfiguration, err.Error())
		}
	}
	replicas, err := s.replicasFor(topic)
	if err != nil || validateOnly {
		return err
	}

	if s.Fake.CreateTopic(topic.Topic, int32(len(replicas)), configs) != nil {
		return refusal(kafka.InvalidTopic, fmt.Sprintf("Topic '%s' collides with one that differs only in '.' and '_'.", topic.Topic))
	}
	s.replicas[topic.Topic] = replicas
	for partition, brokers := range replicas {
		err = errors.Join(err, s.Fake.MoveTopicPartition(topic.Topic, partition, brokers[0]))
	}
	return err
}

func (s *Sandbox) replicasFor(topic kmsg.CreateTopicsRequestTopic) (assign.Replicas, error) {
	const brokersChoice = -1
	partitions, factor := topic.NumPartitions, int(topic.ReplicationFactor)
	replicas := assign.Replicas{}
	switch {
	case partitions > maxPartitions || len(topic.ReplicaAssignment) > maxPartitions:
		return nil, refusal(kafka.PolicyViolation, fmt.Sprintf("A topic of the sandbox has at most %d partitions.", maxPartitions))
	case len(topic.ReplicaAssignment) > 0 && (partitions != brokersChoice || factor != brokersChoice):
		return nil, refusal(kafka.InvalidRequest, "Give either an assignment, or partitions and a replication factor.")
	case len(topic.ReplicaAssignment) > 0:
		for _, given := range topic.ReplicaAssignment {
			replicas[given.Partition] = given.Replicas
		}
		return replicas, checkReplicas(replicas)
	case partitions < 1 && partitions != brokersChoice:
		return nil, refusal(kafka.InvalidPartitionNumber, "A topic needs at least one partition.")
	case factor < 1 && factor != brokersChoice || factor > brokerCount:
		return nil, refusal(kafka.InvalidReplicationFactor, fmt.Sprintf("The replication factor is %d, but the sandbox has %d brokers.", factor, brokerCount))
	}
	for partition := range max(partitions, 1) {
		replicas[partition] = s.place(max(factor, 1))
	}
	return replicas, nil
}

func checkReplicas(replicas assign.Replicas) error {
	if err := replicas.Validate(brokerIDs()); err != nil {
		return refusal(kafka.InvalidReplicaAssignment, err.Error())
	}
	return nil
}
