package kafkatest

import (
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (s *Scene) describeConfigs(request *kmsg.DescribeConfigsRequest, reply *kmsg.DescribeConfigsResponse) {
	for _, r := range request.Resources {
		found := kmsg.DescribeConfigsResponseResource{ResourceType: r.ResourceType, ResourceName: r.ResourceName}
		source := kmsg.ConfigSourceDynamicTopicConfig
		if r.ResourceType == kmsg.ConfigResourceTypeBroker {
			source = kmsg.ConfigSourceDynamicBrokerConfig
		}
		for name, value := range s.Configs[admin.Resource{Type: admin.ResourceType(r.ResourceType), Name: r.ResourceName}] {
			found.Configs = append(found.Configs,
				kmsg.DescribeConfigsResponseResourceConfig{Name: name, Value: &value, Source: source})
		}
		if s.DenyConfigs {
			found.ErrorCode = int16(kafka.TopicAuthorizationFailed)
		}
		reply.Resources = append(reply.Resources, found)
	}
}

func (s *Scene) alterConfigs(
	request *kmsg.IncrementalAlterConfigsRequest, reply *kmsg.IncrementalAlterConfigsResponse,
) {
	for _, r := range request.Resources {
		reply.Resources = append(reply.Resources,
			kmsg.IncrementalAlterConfigsResponseResource{ResourceType: r.ResourceType, ResourceName: r.ResourceName})
		if request.ValidateOnly {
			continue
		}
		resource := admin.Resource{Type: admin.ResourceType(r.ResourceType), Name: r.ResourceName}
		configs := map[string]string{}
		maps.Copy(configs, s.Configs[resource])
		for _, config := range r.Configs {
			if config.Op == kmsg.IncrementalAlterConfigOpDelete {
				delete(configs, config.Name)
			} else {
				configs[config.Name] = *config.Value
			}
		}
		s.Configs[resource] = configs
		if len(configs) == 0 {
			delete(s.Configs, resource)
		}
	}
}

func (s *Scene) logDirs(broker int32, reply *kmsg.DescribeLogDirsResponse) {
	dir := kmsg.DescribeLogDirsResponseDir{Dir: "/data"}
	for tp, p := range s.Partitions {
		log := kmsg.DescribeLogDirsResponseDirTopicPartition{Partition: tp.Partition, Size: p.Copied}
		if slices.Contains(p.ISR, broker) {
			log.Size = p.Bytes
		}
		if slices.Contains(p.Replicas, broker) {
			dir.Topics = append(dir.Topics, kmsg.DescribeLogDirsResponseDirTopic{
				Topic: tp.Topic, Partitions: []kmsg.DescribeLogDirsResponseDirTopicPartition{log},
			})
		}
	}
	reply.Dirs = append(reply.Dirs, dir)
}

func (s *Scene) quorum(reply *kmsg.DescribeQuorumResponse) {
	log := kmsg.DescribeQuorumResponseTopicPartition{LeaderID: s.Voters[0]}
	for _, id := range s.Voters {
		heard := time.Now().UnixMilli()
		if slices.Contains(s.Dead, id) {
			heard = s.began.UnixMilli()
		}
		log.CurrentVoters = append(log.CurrentVoters, kmsg.DescribeQuorumResponseTopicPartitionReplicaState{
			ReplicaID: id, LastFetchTimestamp: heard, LastCaughtUpTimestamp: heard,
		})
	}
	reply.Topics = []kmsg.DescribeQuorumResponseTopic{{Partitions: []kmsg.DescribeQuorumResponseTopicPartition{log}}}
}

func without(ids, unwanted []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(ids), func(id int32) bool { return slices.Contains(unwanted, id) })
}

// MoveTo begins a reassignment, which ends at once if it adds no replica.
func (p *StagedPartition) MoveTo(target ...int32) {
	origin := without(p.Replicas, p.Adding)
	p.Adding = without(target, origin)
	p.Removing = without(origin, target)
	p.Replicas = slices.Concat(target, p.Removing)
	if len(p.Adding) == 0 {
		p.finishMove()
	}
}

func (p *StagedPartition) finishMove() {
	p.Replicas = without(p.Replicas, p.Removing)
	p.ISR = slices.Clone(p.Replicas)
	p.Adding = nil
	p.Removing = nil
	p.Epoch++
	if !slices.Contains(p.Replicas, p.Leader) {
		p.Leader = p.Replicas[0]
	}
}

func (s *Scene) listMoves(reply *kmsg.ListPartitionReassignmentsResponse) {
	for tp, p := range s.Partitions {
		if len(p.Adding) == 0 {
			continue
		}
		reply.Topics = append(reply.Topics, kmsg.ListPartitionReassignmentsResponseTopic{
			Topic: tp.Topic, Partitions: []kmsg.ListPartitionReassignmentsResponseTopicPartition{{
				Partition: tp.Partition, Replicas: p.Replicas, AddingReplicas: p.Adding, RemovingReplicas: p.Removing,
			}},
		})
		if !s.HoldMoves {
			p.finishMove()
		}
	}
	s.MostMoving = max(s.MostMoving, len(reply.Topics))
}

func (s *Scene) startMoves(
	request *kmsg.AlterPartitionAssignmentsRequest, reply *kmsg.AlterPartitionAssignmentsResponse,
) {
	for _, topic := range request.Topics {
		answer := kmsg.AlterPartitionAssignmentsResponseTopic{Topic: topic.Topic}
		for _, asked := range topic.Partitions {
			p := s.Partitions[client.TopicPartition{Topic: topic.Topic, Partition: asked.Partition}]
			if asked.Replicas == nil {
				p.MoveTo(without(p.Replicas, p.Adding)...)
			} else {
				p.MoveTo(asked.Replicas...)
			}
			answer.Partitions = append(answer.Partitions,
				kmsg.AlterPartitionAssignmentsResponseTopicPartition{Partition: asked.Partition})
		}
		reply.Topics = append(reply.Topics, answer)
	}
}

// elect holds preferred elections, in all partitions if the request's list is null.
func (s *Scene) elect(request *kmsg.ElectLeadersRequest, reply *kmsg.ElectLeadersResponse) {
	for tp, p := range s.Partitions {
		named := slices.ContainsFunc(request.Topics, func(topic kmsg.ElectLeadersRequestTopic) bool {
			return topic.Topic == tp.Topic && slices.Contains(topic.Partitions, tp.Partition)
		})
		result := kmsg.ElectLeadersResponseTopicPartition{Partition: tp.Partition}
		switch needed := p.Leader != p.Replicas[0]; {
		case needed && (named || request.Topics == nil):
			p.Leader = p.Replicas[0]
			p.Epoch++
		case named:
			result.ErrorCode = int16(kafka.ElectionNotNeeded)
		default:
			continue
		}
		reply.Topics = append(reply.Topics,
			kmsg.ElectLeadersResponseTopic{Topic: tp.Topic, Partitions: []kmsg.ElectLeadersResponseTopicPartition{result}})
	}
}
