package consume

import (
	"context"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go/protocol/joingroup"
	"github.com/segmentio/kafka-go/protocol/syncgroup"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// lead shares the partitions out among all members.
func (m *classic) lead(
	ctx context.Context, joined []joingroup.ResponseMember, assignor assign.Assignor,
) ([]syncgroup.RequestAssignment, error) {
	var members []assign.Member
	var topics []string
	withRacks := false
	for _, member := range joined {
		s, err := wire.DecodeSubscription(member.Metadata)
		if err != nil {
			return nil, err
		}
		members = append(members, assign.Member{
			ID: member.MemberID, InstanceID: member.GroupInstanceID, Rack: s.Rack,
			Topics: s.Topics, Owned: s.Owned, Generation: s.Generation, UserData: s.UserData,
		})
		topics = append(topics, s.Topics...)
		withRacks = withRacks || s.Rack != ""
	}
	slices.Sort(topics)
	topics = slices.Compact(topics)
	metadata, err := m.co.client.Metadata(ctx, client.MetadataQuery{Topics: topics})
	if err != nil {
		return nil, err
	}
	watched := describeTopics(metadata, topics, withRacks)
	m.co.locked(func() { m.co.member.assignedFrom = watched })

	group := describeTopics(metadata, topics, withRacks)
	group.Members = members
	maps.DeleteFunc(group.Topics, func(_ string, partitions int32) bool { return partitions == 0 })
	shares, err := assignor.Run(group)
	var assignments []syncgroup.RequestAssignment
	for id, share := range shares {
		encoded := wire.EncodeShare(wire.Share{Partitions: share.Partitions, UserData: share.UserData})
		assignments = append(assignments, syncgroup.RequestAssignment{MemberID: id, Assignment: encoded})
	}
	return assignments, err
}

// describeTopics gives the topics' sizes, which are 0 for those that do not exist, and perhaps the racks of their
// replicas (KIP-881).
func describeTopics(metadata client.Metadata, topics []string, withRacks bool) assign.Group {
	group := assign.Group{Topics: make(map[string]int32, len(topics))}
	for _, name := range topics {
		group.Topics[name] = int32(len(metadata.Topic(name).Partitions))
	}
	if !withRacks {
		return group
	}
	group.Racks = make(map[string][][]string, len(topics))
	racks := brokerRacks(metadata)
	for _, name := range topics {
		for _, p := range metadata.Topic(name).Partitions {
			group.Racks[name] = append(group.Racks[name], replicaRacks(p, racks))
		}
	}
	return group
}

func brokerRacks(metadata client.Metadata) map[int32]string {
	racks := make(map[int32]string, len(metadata.Brokers))
	for _, broker := range metadata.Brokers {
		racks[broker.ID] = broker.Rack
	}
	return racks
}

func replicaRacks(p client.PartitionMetadata, racks map[int32]string) (found []string) {
	for _, replica := range p.Replicas {
		if rack := racks[replica]; rack != "" {
			found = append(found, rack)
		}
	}
	return found
}

// assignmentIsOutdated tells the leader that a topic has grown, or that a partition has a replica in a new rack.
// A rack that is missing does not count, since metadata leaves out the brokers that are down.
func (c *Consumer) assignmentIsOutdated() bool {
	then := c.member.assignedFrom
	for topic, partitions := range then.Topics {
		if len(c.layout.Topic(topic).Partitions) > int(partitions) {
			return true
		}
	}
	racks := brokerRacks(c.layout.Metadata)
	for topic, known := range then.Racks {
		for id, p := range c.layout.Topic(topic).Partitions {
			isNew := func(replica int32) bool {
				return racks[replica] != "" && !slices.Contains(known[id], racks[replica])
			}
			if slices.ContainsFunc(p.Replicas, isNew) {
				return true
			}
		}
	}
	return false
}
