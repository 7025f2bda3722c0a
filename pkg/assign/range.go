package assign

import "slices"

// Range cuts each topic into runs of partitions, one for each subscriber. The first members get the longer runs,
// and topics of one size are cut alike, which suits joins.
//
// With [Group.Racks] it first gives members the partitions that have a replica in their rack, as far as those two
// rules allow. The result is that of Java's RangeAssignor.
func Range() Assignor {
	return Assignor{Name: "range", Assign: func(group Group) (map[string]Share, error) {
		shares := assignment{}
		wanted := newSubscriptions(group)
		racks := newMemberRacks(group)
		heedRacks := racks.known() && slices.ContainsFunc(wanted.sets, func(set *topicSet) bool {
			members := wanted.subscribers(set, 0, set.subscribers)
			return slices.ContainsFunc(set.topics, func(topic string) bool {
				return racks.worthHeeding(members, []string{topic}, group.Topics)
			})
		})
		for _, set := range wanted.sets {
			for size, topics := range bySize(set.topics, group.Topics) {
				needed := size
				if heedRacks {
					needed = set.subscribers
				}
				cut := newRangeCut(wanted.subscribers(set, 0, needed), size)
				switch {
				case heedRacks && len(topics) > 1:
					cut.giveLocalTogether(racks, topics)
				case heedRacks && racks.worthHeeding(cut.members, topics, group.Topics):
					cut.giveLocal(racks, topics[0])
				}
				cut.giveRest()
				for _, topic := range topics {
					for id, owner := range cut.owners {
						shares.give(group.Members[cut.members[owner]], partition{topic: topic, id: int32(id)})
					}
				}
			}
		}
		return shares, nil
	}}
}

func bySize(topics []string, sizes map[string]int32) map[int][]string {
	found := map[int][]string{}
	for _, topic := range topics {
		size := int(sizes[topic])
		found[size] = append(found[size], topic)
	}
	return found
}

// rangeCut shares out the partition numbers of co-partitioned topics: those of one size with the same subscribers.
// It knows members by their positions in members.
type rangeCut struct {
	members []int
	owners  []int // by partition number
	counts  []int
	quota   int
	extras  int // how many more members may exceed the quota by one
}

func newRangeCut(members []int, size int) *rangeCut {
	return &rangeCut{
		members: members,
		owners:  slices.Repeat([]int{nobody}, size),
		counts:  make([]int, len(members)),
		quota:   size / len(members),
		extras:  size % len(members),
	}
}

func (c *rangeCut) hasRoom(member int) bool { return c.counts[member] < c.quota+min(c.extras, 1) }

func (c *rangeCut) give(member, id int) {
	c.owners[id] = member
	c.counts[member]++
	if c.counts[member] > c.quota {
		c.extras--
	}
}

// giveLocal lets each member in turn take the first partitions that are in its rack.
func (c *rangeCut) giveLocal(racks *memberRacks, topic string) {
	local := map[int][]int{}
	for id := range c.owners {
		for _, rack := range racks.localTo(partition{topic: topic, id: int32(id)}) {
			local[rack] = append(local[rack], id)
		}
	}
	for member := range c.members {
		rack := racks.ofMember[c.members[member]]
		for len(local[rack]) > 0 && c.hasRoom(member) {
			if id := local[rack][0]; c.owners[id] == nobody {
				c.give(member, id)
			}
			local[rack] = local[rack][1:]
		}
	}
}

// giveLocalTogether gives each number to the first member whose rack has that partition of all the topics.
func (c *rangeCut) giveLocalTogether(racks *memberRacks, topics []string) {
	waiting := map[int][]int{}
	for member, index := range c.members {
		rack := racks.ofMember[index]
		waiting[rack] = append(waiting[rack], member)
	}
	for id := range c.owners {
		localTopics := map[int]int{}
		for _, topic := range topics {
			for _, rack := range racks.localTo(partition{topic: topic, id: int32(id)}) {
				localTopics[rack]++
			}
		}
		first := len(c.members)
		for rack, count := range localTopics {
			for len(waiting[rack]) > 0 && !c.hasRoom(waiting[rack][0]) {
				waiting[rack] = waiting[rack][1:]
			}
			if count == len(topics) && len(waiting[rack]) > 0 {
				first = min(first, waiting[rack][0])
			}
		}
		if first < len(c.members) {
			c.give(first, id)
		}
	}
}

func (c *rangeCut) giveRest() {
	member := 0
	for id, owner := range c.owners {
		if owner != nobody {
			continue
		}
		for !c.hasRoom(member) {
			member++
		}
		c.give(member, id)
	}
}
