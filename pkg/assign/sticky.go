package assign

import (
	"encoding/binary"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"
)

// Sticky balances the members' counts as evenly as their subscriptions allow. If all want the same topics, it
// moves the fewest partitions that this takes.
//
// With [Group.Racks] its aims are Java's, in this order: the balance, partitions that have a replica in their member's
// rack, and few moves. If all want the same topics, no balanced assignment has more such partitions.
func Sticky() Assignor {
	return Assignor{
		Name: "sticky",
		// Members give everything up before they join, so their last shares travel as user data, in Java's form.
		UserData: func(self Member) []byte {
			data := kmsg.StickyMemberMetadata{Generation: self.Generation}
			for topic, ids := range self.Owned {
				owned := kmsg.StickyMemberMetadataCurrentAssignment{Topic: topic, Partitions: ids}
				data.CurrentAssignment = append(data.CurrentAssignment, owned)
			}
			return data.AppendTo(nil)
		},
		Assign: func(group Group) (map[string]Share, error) {
			group.Members = slices.Clone(group.Members)
			for i := range group.Members {
				member := &group.Members[i]
				var data kmsg.StickyMemberMetadata
				if data.ReadFrom(member.UserData) != nil { // It has no history, or none that can be read.
					continue
				}
				member.Owned = Partitions{}
				member.Generation = data.Generation
				for _, topic := range data.CurrentAssignment {
					member.Owned[topic.Topic] = topic.Partitions
				}
			}
			return balance(group), nil
		},
	}
}

// CooperativeSticky is [Sticky] with rebalances that stop only the partitions that move.
func CooperativeSticky() Assignor {
	return Assignor{
		Name: "cooperative-sticky", Cooperative: true,
		// Java leaders before Kafka 3.4 read the generation from here.
		UserData: func(self Member) []byte { return binary.BigEndian.AppendUint32(nil, uint32(self.Generation)) },
		Assign:   func(group Group) (map[string]Share, error) { return balance(group), nil },
	}
}
