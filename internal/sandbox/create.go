package sandbox

import (
	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/assign"
)

const (
	// maxPartitions is the limit of a Kafka controller for one request.
	maxPartitions = 10_000
	// brokersChoice asks for the default number of partitions or replicas, which is 1.
	brokersChoice = -1
)

// createTopics hands kfake an empty request, and does the work itself when that one's turn comes.
func (s *Sandbox) createTopics(request *kmsg.CreateTopicsRequest) func(*kmsg.CreateTopicsResponse) {
	topics := request.Topics
	request.Topics = nil
	return func(reply *kmsg.CreateTopicsResponse) {
		for _, topic := range topics {
			replicas, err := s.createTopic(topic, request.ValidateOnly)
			result := kmsg.NewCreateTopicsResponseTopic()
			result.Topic = topic.Topic
			result.ErrorCode, result.ErrorMessage = codeAndMessage(err)
			if err == nil {
				s.describeCreated(&result, topic, replicas)
			}
			reply.Topics = append(reply.Topics, result)
		}
	}
}

func (s *Sandbox) describeCreated(
	result *kmsg.CreateTopicsResponseTopic, topic kmsg.CreateTopicsRequestTopic, replicas assign.Replicas,
) {
	if info := s.Fake.TopicInfo(topic.Topic); info != nil {
		result.TopicID = info.TopicID
	}
	result.NumPartitions = int32(len(replicas))
	result.ReplicationFactor = int16(len(replicas[0]))
	// The protocol allows null here, but Java's client does not.
	result.Configs = []kmsg.CreateTopicsResponseTopicConfig{}
	for _, config := range topic.Configs {
		result.Configs = append(result.Configs, kmsg.CreateTopicsResponseTopicConfig{
			Name: config.Name, Value: config.Value, Source: int8(kmsg.ConfigSourceDynamicTopicConfig),
		})
	}
}

func (s *Sandbox) createTopic(topic kmsg.CreateTopicsRequestTopic, validateOnly bool) (assign.Replicas, error) {
	name := topic.Topic
	if err := topicpattern.Check(name); err != nil {
		return nil, refusal(kafka.InvalidTopic, "Topic name is invalid: %v", err)
	}
	if s.Fake.TopicInfo(name) != nil {
		return nil, refusal(kafka.TopicAlreadyExists, "Topic '%s' already exists.", name)
	}
	configs := map[string]string{}
	for _, config := range topic.Configs {
		configs[config.Name] = wire.Text(config.Value)
		if err := checkConfig(config.Name, configs[config.Name]); err != nil {
			return nil, refusal(kafka.InvalidConfiguration, "%v", err)
		}
	}
	replicas, err := s.replicasFor(topic)
	if err != nil || validateOnly {
		return replicas, err
	}

	if err := s.Fake.CreateTopic(name, int32(len(replicas)), configs); err != nil {
		return nil, refusal(kafka.InvalidTopic, "Topic '%s' collides with one that differs only in '.' and '_'.", name)
	}
	s.replicas[name] = replicas
	for partition, brokers := range replicas {
		if err := s.Fake.MoveTopicPartition(name, partition, brokers[0]); err != nil {
			return nil, err
		}
	}
	return replicas, nil
}

func (s *Sandbox) replicasFor(topic kmsg.CreateTopicsRequestTopic) (assign.Replicas, error) {
	partitions, factor := topic.NumPartitions, int(topic.ReplicationFactor)
	replicas := assign.Replicas{}
	switch {
	case partitions > maxPartitions || len(topic.ReplicaAssignment) > maxPartitions:
		return nil, tooManyPartitions()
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
		return nil, refusal(kafka.InvalidReplicationFactor,
			"The replication factor is %d, but the sandbox has %d brokers.", factor, brokerCount)
	}
	for partition := range max(partitions, 1) {
		replicas[partition] = s.place(max(factor, 1))
	}
	return replicas, nil
}

// place returns the replicas of one more partition, dealt out in turn.
func (s *Sandbox) place(factor int) []int32 {
	replicas := make([]int32, factor)
	for i := range replicas {
		replicas[i] = brokerIDs()[(s.placed+i)%brokerCount]
	}
	s.placed++
	return replicas
}

func checkReplicas(replicas assign.Replicas) error {
	if err := replicas.Validate(brokerIDs()); err != nil {
		return refusal(kafka.InvalidReplicaAssignment, "%v", err)
	}
	return nil
}

func tooManyPartitions() error {
	return refusal(kafka.PolicyViolation, "A topic of the sandbox has at most %d partitions.", maxPartitions)
}
