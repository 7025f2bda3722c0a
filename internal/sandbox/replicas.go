package sandbox

import (
	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// place returns the replicas of one more partition, dealt out in turn.
func (s *Sandbox) place(factor int) []int32 {
	replicas := make([]int32, factor)
	for i := range replicas {
		replicas[i] = brokerIDs()[(s.placed+i)%brokerCount]
	}
	s.placed++
	return replicas
}

// metadata creates missing topics, as a broker does by default, and shows the replicas as they were assigned.
func (s *Sandbox) metadata(request *kmsg.MetadataRequest) func(*kmsg.MetadataResponse) {
	const firstOptional = 4
	for _, topic := range request.Topics {
		if name := wire.Text(topic.Topic); (request.AllowAutoTopicCreation || request.Version < firstOptional) && s.Fake.TopicInfo(name) == nil {
			_ = s.createTopic(kmsg.CreateTopicsRequestTopic{Topic: name, NumPartitions: -1, ReplicationFactor: -1}, false) // It stays unknown.
		}
	}
	return func(reply *kmsg.MetadataResponse) {
		for i := range reply.Brokers {
			reply.Brokers[i].Rack = nil
		}
		for i := range reply.Topics {
			topic := &reply.Topics[i]
			if topic.Topic != nil && topicpattern.Check(*topic.Topic) != nil {
				topic.ErrorCode = int16(kafka.InvalidTopic)
			}
			for j := range topic.Partitions {
				p := &topic.Partitions[j]
				s.overlay(wire.Text(topic.Topic), p.Partition, &p.Replicas, &p.ISR)
			}
		}
	}
}

func (s *Sandbox) overlayPartitions(reply *kmsg.DescribeTopicPartitionsResponse) {
	for _, topic := range reply.Topics {
		for i := range topic.Partitions {
			p := &topic.Partitions[i]
			s.overlay(wire.Text(topic.Topic), p.Partition, &p.Replicas, &p.ISR)
		}
	}
}

// overlay shows all replicas in sync, since they share one log.
func (s *Sandbox) overlay(topic string, partition int32, replicas, inSync *[]int32) {
	if assigned, ok := s.replicas[topic][partition]; ok {
		*replicas, *inSync = assigned, assigned
	}
}
