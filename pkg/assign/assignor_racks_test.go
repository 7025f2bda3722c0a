package assign_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/pkg/assign"
)

func withRacks(t *rapid.T, group assign.Group) assign.Group {
	rack := rapid.SampledFrom([]string{"x", "y", "z", ""})
	for i := range group.Members {
		group.Members[i].Rack = rack.Draw(t, "client.rack")
	}
	group.Racks = map[string][][]string{}
	for _, topic := range slices.Sorted(maps.Keys(group.Topics)) {
		size := int(group.Topics[topic])
		group.Racks[topic] = rapid.SliceOfN(rapid.SliceOfN(rack, 1, 2), size, size).Draw(t, "replicas")
	}
	return group
}

func maybeWithRacks(t *rapid.T, group assign.Group) assign.Group {
	if rapid.Bool().Draw(t, "racks") {
		return withRacks(t, group)
	}
	return group
}

func isRemote(member assign.Member, racks []string) bool {
	return member.Rack != "" && !slices.Contains(racks, member.Rack)
}

func countRemote(group assign.Group) (remote int) {
	for _, member := range group.Members {
		for topic, ids := range member.Owned {
			for _, id := range ids {
				if isRemote(member, group.Racks[topic][id]) {
					remote++
				}
			}
		}
	}
	return remote
}

// fewestRemote tries every assignment whose counts are within 1 of each other.
func fewestRemote(members []assign.Member, partitions [][]string) int {
	reached := map[loads]int{{}: 0}
	for _, racks := range partitions {
		next := map[loads]int{}
		for before, remote := range reached {
			for i, member := range members {
				after, cost := before.with(1<<i), remote
				if isRemote(member, racks) {
					cost++
				}
				if known, ok := next[after]; !ok || cost < known {
					next[after] = cost
				}
			}
		}
		reached = next
	}
	fewest := len(partitions)
	for counts, remote := range reached {
		if slices.Max(counts[:len(members)])-slices.Min(counts[:len(members)]) <= 1 {
			fewest = min(fewest, remote)
		}
	}
	return fewest
}

func TestStickyLeavesAsFewPartitionsRemoteAsBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		group := withRacks(t, drawGroup(t, true, 4))
		// This one makes sure that racks are heeded, which they are not if all partitions have the same.
		group.Topics["a"]++
		group.Racks["a"] = append(group.Racks["a"], []string{"w"})
		group.Members[0].Rack = "w"

		group = round(t, assign.Sticky(), group)
		want := fewestRemote(group.Members, slices.Concat(group.Racks["a"], group.Racks["b"], group.Racks["c"]))
		if got := countRemote(group); got != want {
			t.Fatalf("%d are remote, where %d need be: %+v", got, want, group)
		}
		if again := round(t, assign.Sticky(), group); !maps.Equal(owners(again), owners(group)) {
			t.Fatalf("a second round moved partitions: %+v, then %+v", group, again.Members)
		}
	})
}

func TestRangeWithRacksKeepsTopicsEvenAndCoPartitioned(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		group := round(t, assign.Range(), withRacks(t, drawGroup(t, true, 4)))
		for _, member := range group.Members {
			for topic, size := range group.Topics {
				if over := len(member.Owned[topic]) - int(size)/len(group.Members); over < 0 || over > 1 {
					t.Fatalf("%s has %v of %d", member.ID, member.Owned[topic], size)
				}
				if size == group.Topics["a"] && !slices.Equal(member.Owned[topic], member.Owned["a"]) {
					t.Fatalf("%s has %v", member.ID, member.Owned)
				}
			}
		}
	})
}

func ExampleGroup_racks() {
	topics := []string{"orders"}
	group := assign.Group{
		Topics:  map[string]int32{"orders": 4},
		Racks:   map[string][][]string{"orders": {{"west"}, {"east"}, {"west"}, {"east"}}},
		Members: []assign.Member{{ID: "c1", Rack: "east", Topics: topics}, {ID: "c2", Rack: "west", Topics: topics}},
	}
	for _, assignor := range []assign.Assignor{assign.Range(), assign.CooperativeSticky()} {
		shares, _ := assignor.Run(group)
		fmt.Println(assignor.Name, shares["c1"].Partitions, shares["c2"].Partitions)
	}
	// Output:
	// range map[orders:[1 3]] map[orders:[0 2]]
	// cooperative-sticky map[orders:[1 3]] map[orders:[0 2]]
}
