package assign

// RoundRobin deals all partitions out in turn, passing over members that do not want the topic. It ignores racks.
func RoundRobin() Assignor {
	return Assignor{Name: "roundrobin", Assign: func(group Group) (map[string]Share, error) {
		shares := assignment{}
		wanted := newSubscriptions(group)
		turn := 0
		for _, topic := range wanted.topics {
			members := wanted.subscribers(wanted.setOfTopic[topic], turn, int(group.Topics[topic]))
			for id := range group.Topics[topic] {
				member := members[int(id)%len(members)]
				shares.give(group.Members[member], partition{topic: topic, id: id})
				turn = member + 1
			}
		}
		return shares, nil
	}}
}
