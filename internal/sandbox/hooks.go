package sandbox

import (
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// served lists the requests whose effect is real. The rest are not advertised, so that clients refuse them by name.
func served(key kmsg.Key) bool {
	switch key {
	case kmsg.ApiVersions, kmsg.Metadata, kmsg.DescribeCluster,
		kmsg.CreateTopics, kmsg.CreatePartitions, kmsg.DeleteTopics, kmsg.DescribeTopicPartitions, kmsg.DescribeConfigs,
		kmsg.ListPartitionReassignments,
		kmsg.Produce, kmsg.Fetch, kmsg.ListOffsets, kmsg.OffsetForLeaderEpoch, kmsg.DeleteRecords,
		kmsg.InitProducerID, kmsg.AddPartitionsToTxn, kmsg.AddOffsetsToTxn, kmsg.TxnOffsetCommit, kmsg.EndTxn,
		kmsg.FindCoordinator, kmsg.JoinGroup, kmsg.SyncGroup, kmsg.Heartbeat, kmsg.LeaveGroup, kmsg.ConsumerGroupHeartbeat,
		kmsg.OffsetCommit, kmsg.OffsetFetch, kmsg.OffsetDelete,
		kmsg.ListGroups, kmsg.DescribeGroups, kmsg.ConsumerGroupDescribe, kmsg.DeleteGroups:
		return true
	default:
		return false
	}
}

// hook may change a request before kfake sees it, and returns what finishes the reply.
type hook func(kmsg.Request) func(kmsg.Response)

func (s *Sandbox) hookFor(key kmsg.Key) hook {
	switch key {
	case kmsg.ApiVersions:
		return typed(s, func(*kmsg.ApiVersionsRequest) func(*kmsg.ApiVersionsResponse) { return advertiseServed })
	case kmsg.Metadata:
		return typed(s, s.metadata)
	case kmsg.DescribeTopicPartitions:
		return typed(s, func(*kmsg.DescribeTopicPartitionsRequest) func(*kmsg.DescribeTopicPartitionsResponse) {
			return s.overlayPartitions
		})
	case kmsg.ConsumerGroupDescribe:
		return typed(s, func(*kmsg.ConsumerGroupDescribeRequest) func(*kmsg.ConsumerGroupDescribeResponse) {
			return s.nameTopics
		})
	case kmsg.CreateTopics:
		return typed(s, s.createTopics)
	case kmsg.CreatePartitions:
		return typed(s, s.createPartitions)
	default:
		return nil
	}
}

// typed makes a hook whose two halves run with the sandbox locked.
func typed[Request kmsg.Request, Reply kmsg.Response](s *Sandbox, before func(Request) func(Reply)) hook {
	return func(request kmsg.Request) func(kmsg.Response) {
		var after func(Reply)
		s.locked(func() { after = before(request.(Request)) })
		return func(reply kmsg.Response) { s.locked(func() { after(reply.(Reply)) }) }
	}
}

func advertiseServed(reply *kmsg.ApiVersionsResponse) {
	reply.ApiKeys = slices.DeleteFunc(reply.ApiKeys, func(api kmsg.ApiVersionsResponseApiKey) bool { return !served(kmsg.Key(api.ApiKey)) })
}

// nameTopics adds the names that Kafka gives beside the ids.
func (s *Sandbox) nameTopics(reply *kmsg.ConsumerGroupDescribeResponse) {
	for _, group := range reply.Groups {
		for _, member := range group.Members {
			for _, topics := range [][]kmsg.AssignmentTopicPartition{member.Assignment.TopicPartitions, member.TargetAssignment.TopicPartitions} {
				for i := range topics {
					if info := s.Fake.TopicIDInfo(topics[i].TopicID); info != nil {
						topics[i].Topic = info.Topic
					}
				}
			}
		}
	}
}
