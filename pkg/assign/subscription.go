package assign

import (
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// subscriptions says who wants which topic. Members with the same topics are listed once, together, so that its size
// follows the different subscriptions and not members times topics.
type subscriptions struct {
	members    [][]int // by subscription, as sorted indexes into Group.Members
	ofMember   []int
	topics     []string // those that exist and are wanted, sorted
	sets       []*topicSet
	setOfTopic map[string]*topicSet
}

// topicSet is all the topics that have the same subscribers.
type topicSet struct {
	topics        []string // sorted
	subscriptions []int    // sorted
	subscribers   int
}

func newSubscriptions(group Group) *subscriptions {
	s := &subscriptions{setOfTopic: map[string]*topicSet{}}
	byTopic := map[string][]int{}
	for subscription, topics := range s.groupMembers(group.Members) {
		for _, topic := range topics {
			if group.Topics[topic] > 0 {
				byTopic[topic] = append(byTopic[topic], subscription)
			}
		}
	}

	s.topics = slices.Sorted(maps.Keys(byTopic))
	sets := map[string]*topicSet{}
	for _, topic := range s.topics {
		key := keyOf(byTopic[topic])
		if sets[key] == nil {
			sets[key] = s.newSet(byTopic[topic])
		}
		sets[key].topics = append(sets[key].topics, topic)
		s.setOfTopic[topic] = sets[key]
	}
	return s
}

// groupMembers returns the topics of each subscription.
func (s *subscriptions) groupMembers(members []Member) (topics [][]string) {
	type sliceID struct {
		first  *string
		length int
	}
	bySlice := map[sliceID]int{} // A list that many members share is read once.
	byNames := map[string]int{}
	for i, member := range members {
		var id sliceID
		if len(member.Topics) > 0 {
			id = sliceID{first: &member.Topics[0], length: len(member.Topics)}
		}
		if _, known := bySlice[id]; !known {
			names := slices.Compact(slices.Sorted(slices.Values(member.Topics)))
			key := fmt.Sprintf("%q", names)
			if _, known := byNames[key]; !known {
				byNames[key] = len(topics)
				topics = append(topics, names)
				s.members = append(s.members, nil)
			}
			bySlice[id] = byNames[key]
		}
		subscription := bySlice[id]
		s.ofMember = append(s.ofMember, subscription)
		s.members[subscription] = append(s.members[subscription], i)
	}
	return topics
}

func (s *subscriptions) newSet(subscriptions []int) *topicSet {
	set := &topicSet{subscriptions: subscriptions}
	for _, subscription := range subscriptions {
		set.subscribers += len(s.members[subscription])
	}
	s.sets = append(s.sets, set)
	return set
}

func (s *subscriptions) wants(member int, set *topicSet) bool {
	_, found := slices.BinarySearch(set.subscriptions, s.ofMember[member])
	return found
}

// subscribers returns up to limit of a set's subscribers, in order from the member start and round again.
func (s *subscriptions) subscribers(set *topicSet, start, limit int) (found []int) {
	for _, subscription := range set.subscriptions {
		members := s.members[subscription]
		first, _ := slices.BinarySearch(members, start)
		for i := range min(limit, len(members)) {
			found = append(found, members[(first+i)%len(members)])
		}
	}
	distance := func(member int) int { return (member - start + len(s.ofMember)) % len(s.ofMember) }
	slices.SortFunc(found, func(a, b int) int { return distance(a) - distance(b) })
	return found[:min(limit, len(found))]
}

// keyOf makes a list of indexes into a map key.
func keyOf(indexes []int) string {
	var key []byte
	for _, index := range indexes {
		key = binary.AppendUvarint(key, uint64(index))
	}
	return string(key)
}
