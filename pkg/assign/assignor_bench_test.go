package assign_test

import (
	"fmt"
	"testing"

	"github.com/kgo-cli/kgo/pkg/assign"
)

// largeGroup has 100 partitions for each member, and every member wants all topics.
func largeGroup(members, topics int) assign.Group {
	group := assign.Group{Topics: map[string]int32{}}
	var names []string
	for i := range topics {
		names = append(names, fmt.Sprint("t", i))
		group.Topics[names[i]] = int32(100 * members / topics)
	}
	for i := range members {
		group.Members = append(group.Members, assign.Member{ID: fmt.Sprint("m", i), Topics: names})
	}
	return group
}

func largeGroups(members int) map[string]assign.Group {
	overlapping := largeGroup(members, 4)
	for i := range overlapping.Members {
		member := &overlapping.Members[i]
		member.Topics = member.Topics[i%3:][:2]
	}
	growing := largeGroup(members, 1)
	growing.Members[0].Owned = assign.Partitions{}
	for id := range growing.Topics["t0"] {
		growing.Members[0].Owned["t0"] = append(growing.Members[0].Owned["t0"], id)
	}
	racked := largeGroup(members, 1)
	racked.Racks = map[string][][]string{}
	for i := range racked.Members {
		racked.Members[i].Rack = fmt.Sprint(i % 3)
	}
	for id := range racked.Topics["t0"] {
		racked.Racks["t0"] = append(racked.Racks["t0"], []string{fmt.Sprint(id % 4), fmt.Sprint(id % 5)})
	}
	return map[string]assign.Group{
		"one-topic":   largeGroup(members, 1),
		"many-topics": largeGroup(members, 5*members),
		"overlapping": overlapping,
		"growing":     growing,
		"racks":       racked,
	}
}

// BenchmarkAssignors should take about ten times as long for ten times the members and partitions.
func BenchmarkAssignors(b *testing.B) {
	assignors := []assign.Assignor{assign.Range(), assign.RoundRobin(), assign.CooperativeSticky()}
	for _, members := range []int{1000, 10_000} {
		for shape, group := range largeGroups(members) {
			for _, assignor := range assignors {
				b.Run(fmt.Sprint(assignor.Name, "/", shape, "/", members), func(b *testing.B) {
					for b.Loop() {
						must(assignor.Run(group))
					}
				})
			}
		}
	}
}
