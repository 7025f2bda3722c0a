package sandbox

import (
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// metadata creates missing topics, as a broker does by default, and shows the replicas as they were assigned.
func (s *Sandbox) metadata(request *kmsg.MetadataRequest) func(*kmsg.MetadataResponse) {
	const firstOptional = 4
	if request.AllowAutoTopicCreation || request.Version < firstOptional {
		s.createMissing(request.Topics)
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
				s.showReplicas(wire.Text(topic.Topic), p.Partition, &p.Replicas, &p.ISR)
			}
		}
		addUnknownIDs(request, reply)
	}
}

func (s *Sandbox) createMissing(topics []kmsg.MetadataRequestTopic) {
	for _, topic := range topics {
		if topic.Topic == nil || s.Fake.TopicInfo(*topic.Topic) != nil {
			continue
		}
		// A topic that cannot be created stays unknown, which the reply says.
		_, _ = s.createTopic(kmsg.CreateTopicsRequestTopic{
			Topic: *topic.Topic, NumPartitions: brokersChoice, ReplicationFactor: brokersChoice,
		}, false)
	}
}

// addUnknownIDs answers for each topic id that names no topic. kfake answers only for the first.
func addUnknownIDs(request *kmsg.MetadataRequest, reply *kmsg.MetadataResponse) {
	answered := map[[16]byte]bool{{}: true}
	for _, topic := range reply.Topics {
		answered[topic.TopicID] = true
	}
	for _, topic := range request.Topics {
		if !answered[topic.TopicID] {
			unknown := kmsg.NewMetadataResponseTopic()
			unknown.TopicID = topic.TopicID
			unknown.ErrorCode = kerr.UnknownTopicID.Code
			reply.Topics = append(reply.Topics, unknown)
		}
	}
}

func (s *Sandbox) describeTopicPartitions(reply *kmsg.DescribeTopicPartitionsResponse) {
	for _, topic := range reply.Topics {
		for i := range topic.Partitions {
			p := &topic.Partitions[i]
			s.showReplicas(wire.Text(topic.Topic), p.Partition, &p.Replicas, &p.ISR)
			// The protocol allows null here, but Java's client does not.
			p.EligibleLeaderReplicas = []int32{}
			p.LastKnownELR = []int32{}
		}
	}
}

// showReplicas shows all replicas in sync, since they share one log.
func (s *Sandbox) showReplicas(topic string, partition int32, replicas, inSync *[]int32) {
	if assigned, ok := s.replicas[topic][partition]; ok {
		*replicas = assigned
		*inSync = assigned
	}
}

// forgetDeleted drops the replicas of deleted topics, unless a new topic has the name by now.
func (s *Sandbox) forgetDeleted(reply *kmsg.DeleteTopicsResponse) {
	for _, topic := range reply.Topics {
		if name := wire.Text(topic.Topic); s.Fake.TopicInfo(name) == nil {
			delete(s.replicas, name)
		}
	}
}

// describeCluster shows brokers without racks, and does not pass them off as controllers.
func describeCluster(request *kmsg.DescribeClusterRequest) func(*kmsg.DescribeClusterResponse) {
	const controllers = 2
	return func(reply *kmsg.DescribeClusterResponse) {
		for i := range reply.Brokers {
			reply.Brokers[i].Rack = nil
		}
		if request.EndpointType == controllers {
			reply.Brokers = nil
			reply.ErrorCode = kerr.MismatchedEndpointType.Code
			reply.ErrorMessage = new("The sandbox has brokers, and no controller to connect to.")
		}
	}
}

// correctBrokerConfigs takes back what kfake claims of racks, authentication and replication.
func correctBrokerConfigs(reply *kmsg.DescribeConfigsResponse) {
	untrue := []string{"broker.rack", "sasl.enabled.mechanisms", "super.users"}
	for i := range reply.Resources {
		resource := &reply.Resources[i]
		resource.Configs = slices.DeleteFunc(resource.Configs, func(c kmsg.DescribeConfigsResponseResourceConfig) bool {
			return slices.Contains(untrue, c.Name)
		})
		for j := range resource.Configs {
			if resource.Configs[j].Name == "default.replication.factor" {
				resource.Configs[j].Value = new("1")
			}
		}
	}
}
