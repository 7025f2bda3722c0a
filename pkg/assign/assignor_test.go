package assign_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/pkg/assign"
)

func ExampleAssignor_Run() {
	group := assign.Group{Topics: map[string]int32{"a": 3, "b": 3}}
	for _, id := range []string{"c1", "c2"} {
		group.Members = append(group.Members, assign.Member{ID: id, Topics: []string{"a", "b"}})
	}
	for _, assignor := range []assign.Assignor{assign.Range(), assign.RoundRobin()} {
		shares, _ := assignor.Run(group)
		fmt.Println(assignor.Name, shares["c1"].Partitions, shares["c2"].Partitions)
	}
	// Output:
	// range map[a:[0 1] b:[0 1]] map[a:[2] b:[2]]
	// roundrobin map[a:[0 2] b:[1]] map[a:[1] b:[0 2]]
}

// drawGroup gives some partitions to earlier owners, whether or not they still want the topic.
func drawGroup(t *rapid.T, sameTopics bool, mostPartitions int32) assign.Group {
	names := []string{"a", "b", "c"}
	group := assign.Group{Topics: map[string]int32{}}
	for i := range rapid.IntRange(1, 4).Draw(t, "members") {
		member := assign.Member{ID: fmt.Sprint("m", i), Topics: names, Owned: assign.Partitions{}}
		if !sameTopics {
			member.Topics = rapid.SliceOfN(rapid.SampledFrom(names), 0, 3).Draw(t, "topics")
		}
		group.Members = append(group.Members, member)
	}
	for _, name := range names {
		group.Topics[name] = rapid.Int32Range(0, mostPartitions).Draw(t, "partitions")
		for id := range group.Topics[name] {
			if owner := rapid.IntRange(-1, len(group.Members)-1).Draw(t, "owner"); owner >= 0 {
				group.Members[owner].Owned[name] = append(group.Members[owner].Owned[name], id)
			}
		}
	}
	return group
}

// round runs a rebalance as members would, and returns the group as it then stands.
func round(t *rapid.T, assignor assign.Assignor, group assign.Group) assign.Group {
	joined := group
	joined.Members = slices.Clone(group.Members)
	for i := range joined.Members {
		if assignor.UserData != nil {
			joined.Members[i].UserData = assignor.UserData(joined.Members[i])
		}
		if !assignor.Cooperative {
			joined.Members[i].Owned = nil
		}
	}
	shares, err := assignor.Run(joined)
	if err != nil {
		t.Fatal(err)
	}
	for i, member := range joined.Members {
		joined.Members[i].Owned = shares[member.ID].Partitions
	}
	return joined
}

func owners(group assign.Group) map[string]string {
	found := map[string]string{}
	for _, member := range group.Members {
		for topic, ids := range member.Owned {
			for _, id := range ids {
				found[fmt.Sprint(topic, id)] = member.ID
			}
		}
	}
	return found
}

func wantComplete(t *rapid.T, group assign.Group) {
	given := owners(group)
	for topic, count := range group.Topics {
		subscribes := func(m assign.Member) bool { return slices.Contains(m.Topics, topic) }
		wanted := slices.ContainsFunc(group.Members, subscribes)
		for id := range count {
			ownerID := given[fmt.Sprint(topic, id)]
			owner := slices.IndexFunc(group.Members, func(m assign.Member) bool { return m.ID == ownerID })
			if wanted != (owner >= 0) || wanted && !slices.Contains(group.Members[owner].Topics, topic) {
				t.Fatalf("%s-%d is with member %d of %+v", topic, id, owner, group.Members)
			}
		}
	}
}

func TestEveryWantedPartitionGoesToOneSubscriber(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		assignors := []assign.Assignor{assign.Range(), assign.RoundRobin(), assign.Sticky()}
		assignor := rapid.SampledFrom(assignors).Draw(t, "assignor")
		wantComplete(t, round(t, assignor, maybeWithRacks(t, drawGroup(t, false, 9))))
	})
}

// leastSquares tries every assignment.
func leastSquares(group assign.Group, topics []string, loads []int) int {
	if len(topics) == 0 {
		sum := 0
		for _, load := range loads {
			sum += load * load
		}
		return sum
	}
	best := -1
	for i, member := range group.Members {
		if slices.Contains(member.Topics, topics[0]) {
			loads[i]++
			if sum := leastSquares(group, topics[1:], loads); best < 0 || sum < best {
				best = sum
			}
			loads[i]--
		}
	}
	if best < 0 {
		return leastSquares(group, topics[1:], loads)
	}
	return best
}

func TestStickyIsAsBalancedAsBruteForce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		group := round(t, assign.Sticky(), maybeWithRacks(t, drawGroup(t, false, 3)))
		var topics []string
		for topic, count := range group.Topics {
			topics = append(topics, slices.Repeat([]string{topic}, int(count))...)
		}
		got := 0
		for _, member := range group.Members {
			got += member.Owned.Count() * member.Owned.Count()
		}
		if want := leastSquares(group, topics, make([]int, len(group.Members))); got != want {
			t.Fatalf("the squares add up to %d, and could to %d: %+v", got, want, group.Members)
		}
		again := round(t, assign.Sticky(), group)
		if group.Racks == nil && !maps.Equal(owners(again), owners(group)) {
			t.Fatalf("a second round moved partitions: %+v", again.Members)
		}
	})
}

func TestStickyMovesTheFewest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before := drawGroup(t, true, 12)
		after := owners(round(t, assign.Sticky(), before))
		var loads []int
		for _, member := range before.Members {
			loads = append(loads, member.Owned.Count())
		}
		slices.Sort(loads)
		fewest, moved := 0, 0
		for i, load := range loads { // The busiest keep the larger quotas.
			fewest += max(load-(len(after)+i)/len(loads), 0)
		}
		for p, owner := range owners(before) {
			if after[p] != owner {
				moved++
			}
		}
		if moved != fewest {
			t.Fatalf("moved %d, where %d would do", moved, fewest)
		}
	})
}

func TestCooperativeNeverHandsOverInOneRoundAndSettles(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		group := maybeWithRacks(t, drawGroup(t, rapid.Bool().Draw(t, "same topics"), 9))
		for range 5 {
			before := owners(group)
			group = round(t, assign.CooperativeSticky(), group)
			for p, owner := range owners(group) {
				if before[p] != "" && before[p] != owner {
					t.Fatalf("%s went straight from %s to %s", p, before[p], owner)
				}
			}
		}
		wantComplete(t, group)
	})
}

func TestTheNewestClaimWinsAndStaticMembersComeFirst(t *testing.T) {
	a := []string{"a"}
	group := assign.Group{Topics: map[string]int32{"a": 1}, Members: []assign.Member{
		{ID: "1", Topics: a, Owned: assign.Partitions{"a": {0}}, Generation: 3},
		{ID: "2", Topics: a, Owned: assign.Partitions{"a": {0}}, Generation: 4},
		{ID: "3", Topics: a, InstanceID: "static"},
	}}
	for want, assignor := range map[string]assign.Assignor{"2": assign.CooperativeSticky(), "3": assign.Range()} {
		if shares, _ := assignor.Run(group); shares[want].Partitions.Count() != 1 {
			t.Errorf("%s gives %v", assignor.Name, shares)
		}
	}
}

func TestAWrongAnswerIsRefused(t *testing.T) {
	first := assign.Share{Partitions: assign.Partitions{"a": {0}}}
	beyond := assign.Share{Partitions: assign.Partitions{"a": {1}}}
	for want, answer := range map[string]map[string]assign.Share{
		"a-0 to both x and y":       {"x": first, "y": first},
		"a-1, which does not exist": {"x": beyond},
		"z, which is not a member":  {"z": first},
	} {
		assignor := assign.Assignor{Name: "own", Assign: func(assign.Group) (map[string]assign.Share, error) {
			return answer, nil
		}}
		members := []assign.Member{{ID: "x"}, {ID: "y"}}
		_, err := assignor.Run(assign.Group{Topics: map[string]int32{"a": 1}, Members: members})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
