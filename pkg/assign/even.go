package assign

import (
	"maps"
	"slices"
)

// Range cuts each topic into runs of partitions, one for each subscriber. The first members get the longer runs,
// and topics of one size are cut alike, which suits joins.
func Range() Assignor {
	return Assignor{Name: "range", Assign: func(group Group) (map[string]Share, error) {
		shares := dealing{}
		for topic, members := range group.subscribers() {
			next, left := int32(0), int32(len(members))
			for _, i := range members {
				for end := next + (group.Topics[topic]-next+left-1)/left; next < end; next++ {
					shares.give(group.Members[i], partition{topic, next})
				}
				left--
			}
		}
		return shares, nil
	}}
}

// RoundRobin deals all partitions out in turn, passing over members that do not want the topic.
func RoundRobin() Assignor {
	return Assignor{Name: "roundrobin", Assign: func(group Group) (map[string]Share, error) {
		shares, subscribers, turn := dealing{}, group.subscribers(), 0
		for _, topic := range slices.Sorted(maps.Keys(subscribers)) {
			members := subscribers[topic]
			for id := range group.Topics[topic] {
				at, _ := slices.BinarySearch(members, turn)
				chosen := members[at%len(members)]
				shares.give(group.Members[chosen], partition{topic, id})
				turn = chosen + 1
			}
		}
		return shares, nil
	}}
}
