package sandbox

import (
	"maps"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/assign"
)

// createPartitions passes on the valid part of a request with every replica listed, from which kfake takes
// the leaders.
func (s *Sandbox) createPartitions(request *kmsg.CreatePartitionsRequest) func(*kmsg.CreatePartitionsResponse) {
	var refused []kmsg.CreatePartitionsResponseTopic
	grown := map[string]assign.Replicas{}
	topics := request.Topics
	request.Topics = nil
	for _, topic := range topics {
		replicas, err := s.grownReplicas(&topic)
		if err != nil {
			result := kmsg.CreatePartitionsResponseTopic{Topic: topic.Topic}
			result.ErrorCode, result.ErrorMessage = codeAndMessage(err)
			refused = append(refused, result)
			continue
		}
		grown[topic.Topic] = replicas
		request.Topics = append(request.Topics, topic)
	}
	return func(reply *kmsg.CreatePartitionsResponse) {
		for _, topic := range reply.Topics {
			if topic.ErrorCode == 0 && !request.ValidateOnly {
				s.replicas[topic.Topic] = grown[topic.Topic]
			}
		}
		reply.Topics = append(reply.Topics, refused...)
	}
}

func (s *Sandbox) grownReplicas(topic *kmsg.CreatePartitionsRequestTopic) (assign.Replicas, error) {
	replicas := maps.Clone(s.replicas[topic.Topic])
	had := int32(len(replicas))
	switch added := int(topic.Count - had); {
	case had == 0 || s.Fake.TopicInfo(topic.Topic) == nil:
		return nil, refusal(kafka.UnknownTopicOrPartition, "Topic '%s' does not exist.", topic.Topic)
	case added == 0:
		return nil, refusal(kafka.InvalidPartitionNumber, "Topic already has %d partition(s).", had)
	case added < 0:
		return nil, refusal(kafka.InvalidPartitionNumber,
			"Topic '%s' has %d partition(s), and cannot shrink to %d.", topic.Topic, had, topic.Count)
	case topic.Count > maxPartitions:
		return nil, tooManyPartitions()
	case topic.Assignment == nil:
		for range added {
			placed := kmsg.CreatePartitionsRequestTopicAssignment{Replicas: s.place(len(replicas[0]))}
			topic.Assignment = append(topic.Assignment, placed)
		}
	case len(topic.Assignment) != added:
		return nil, refusal(kafka.InvalidReplicaAssignment,
			"%d partition(s) are to be added, but %d are assigned.", added, len(topic.Assignment))
	}
	for i, given := range topic.Assignment {
		replicas[had+int32(i)] = given.Replicas
	}
	return replicas, checkReplicas(replicas)
}
