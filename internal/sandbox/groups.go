package sandbox

import (
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// listGroups applies the filters itself. Kafka ignores their letter case, as Java's tools expect, and kfake does not.
func listGroups(request *kmsg.ListGroupsRequest) func(*kmsg.ListGroupsResponse) {
	states, types := request.StatesFilter, request.TypesFilter
	request.StatesFilter = nil
	request.TypesFilter = nil
	return func(reply *kmsg.ListGroupsResponse) {
		reply.Groups = slices.DeleteFunc(reply.Groups, func(group kmsg.ListGroupsResponseGroup) bool {
			return !passes(states, group.GroupState) || !passes(types, group.GroupType)
		})
	}
}

func passes(filter []string, value string) bool {
	return len(filter) == 0 ||
		slices.ContainsFunc(filter, func(word string) bool { return strings.EqualFold(strings.TrimSpace(word), value) })
}

// nameAssignedTopics adds the names that Kafka gives beside the ids.
func (s *Sandbox) nameAssignedTopics(reply *kmsg.ConsumerGroupDescribeResponse) {
	for _, group := range reply.Groups {
		for _, member := range group.Members {
			s.nameTopics(member.Assignment.TopicPartitions)
			s.nameTopics(member.TargetAssignment.TopicPartitions)
		}
	}
}

func (s *Sandbox) nameTopics(topics []kmsg.AssignmentTopicPartition) {
	for i := range topics {
		if info := s.Fake.TopicIDInfo(topics[i].TopicID); info != nil {
			topics[i].Topic = info.Topic
		}
	}
}
