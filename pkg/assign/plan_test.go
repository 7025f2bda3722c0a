package assign_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/pkg/assign"
)

func brokersIn(racks, count int) (brokers []assign.Broker) {
	for id := range count {
		brokers = append(brokers, assign.Broker{ID: int32(id), Rack: fmt.Sprint("rack", id%racks)})
	}
	return brokers
}

// smallCase has unequal racks, mixed and changed factors, and brokers that are new or gone.
func smallCase(seed uint64) assign.Rebalance {
	random := rand.New(rand.NewPCG(seed, 1))
	r, racks := assign.Rebalance{Seed: seed}, 1+random.IntN(4)
	for _, id := range random.Perm(7)[:2+random.IntN(5)] {
		r.Brokers = append(r.Brokers, assign.Broker{ID: int32(id), Rack: fmt.Sprint(random.IntN(racks))})
	}
	used := 2 + random.IntN(6)
	for i := range 1 + random.IntN(8) {
		p := assign.Placement{Topic: fmt.Sprint(i / 4), Partition: int32(i), Bytes: random.Int64N(1000)}
		for _, id := range random.Perm(used)[:1+random.IntN(min(used, 4))] {
			p.Replicas = append(p.Replicas, int32(id))
		}
		if len(p.Replicas) > len(r.Brokers) || random.IntN(4) == 0 {
			p.Factor = 1 + random.IntN(len(r.Brokers))
		}
		if random.IntN(8) == 0 {
			r.Pinned = append(r.Pinned, p)
		} else {
			r.Partitions = append(r.Partitions, p)
		}
	}
	return r
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestPlansEqualBruteForce(t *testing.T) {
	for seed := range uint64(5000) {
		r := smallCase(seed)
		plan := must(r.ByCount())
		v := judge(r, plan)
		optimal := v.racksHold && v.replicas == v.bestReplicas && v.leaders == v.bestLeaders
		if !optimal || plan.Moves != v.replicas.changes || plan.LeaderChanges != v.leaders.changes {
			t.Fatalf("seed %d: %+v\n%+v\n%+v", seed, v, r, plan)
		}

		slices.Reverse(r.Partitions)
		slices.Reverse(r.Brokers)
		if reversed := must(r.ByCount()); !reflect.DeepEqual(reversed, plan) {
			t.Fatalf("seed %d: the order of the input changes the plan", seed)
		}
		r.Partitions = plan.Partitions
		r.Seed++
		again := must(r.ByCount())
		if again.Moves+again.LeaderChanges > 0 || !reflect.DeepEqual(again.Partitions, plan.Partitions) {
			t.Fatalf("seed %d: planning again gives %+v", seed, again)
		}
	}
}

func TestTheCheckerSeesAWastedMoveAndABrokenRack(t *testing.T) {
	r := assign.Rebalance{Brokers: brokersIn(2, 4), Partitions: []assign.Placement{{Replicas: []int32{0, 1}}}}
	planOf := func(replicas ...int32) assign.Plan {
		return assign.Plan{Partitions: []assign.Placement{{Replicas: replicas}}}
	}
	wasteful, oneRack := judge(r, planOf(0, 3)), judge(r, planOf(0, 2))
	if wasteful.replicas == wasteful.bestReplicas || oneRack.racksHold {
		t.Error(wasteful, oneRack)
	}
}

func TestPlansByBytesKeepTheRacksAndRespectTheBound(t *testing.T) {
	for seed := range uint64(1000) {
		r := smallCase(seed)
		plan := must(r.ByBytes())
		v := judge(r, plan)
		fullest := min(plan.FullestBytes, must(r.ByCount()).FullestBytes)
		if !v.racksHold || v.leaders != v.bestLeaders || fullest < plan.BoundBytes {
			t.Fatalf("seed %d: %+v\n%+v", seed, v, plan)
		}
	}
}

// evenCluster has topics of that many partitions, placed as Kafka would.
func evenCluster(brokers []assign.Broker, topics int, partitions int32) (all []assign.Placement) {
	random := rand.New(rand.NewPCG(1, 2))
	for topic := range topics {
		name := fmt.Sprint("topic-", topic)
		wanted := assign.NewPartitions{Count: partitions, Factor: 3}
		replicas := must(wanted.Classic(brokers, topic*int(partitions), topic))
		for id := range partitions {
			bytes := int64(random.ExpFloat64() * 1e9)
			all = append(all, assign.Placement{Topic: name, Partition: id, Replicas: replicas[id], Bytes: bytes})
		}
	}
	return all
}

func TestBytesAreEvenedOutWithLittleCopying(t *testing.T) {
	r := assign.Rebalance{Brokers: brokersIn(3, 15), Partitions: evenCluster(brokersIn(3, 12), 20, 24)}
	plan := must(r.ByBytes())
	if needed := 3 * plan.BoundBytes; plan.FullestBytes > plan.BoundBytes*102/100 || plan.MovedBytes > needed*115/100 {
		t.Errorf("the fullest has %d of at least %d, and %d bytes are copied where %d must be",
			plan.FullestBytes, plan.BoundBytes, plan.MovedBytes, needed)
	}
}

func TestMovesByBytesGrowNoFasterThanThePartitions(t *testing.T) {
	moves := func(topics int) int {
		r := assign.Rebalance{Brokers: brokersIn(3, 15), Partitions: evenCluster(brokersIn(3, 12), topics, 100)}
		return must(r.ByBytes()).Moves
	}
	if few, many := moves(10), moves(100); many > 11*few {
		t.Errorf("%d moves, and %d for ten times the partitions", few, many)
	}
}

func TestEveryTopicSharesInAnExpansionOrADrain(t *testing.T) {
	for _, sizes := range [][2]int{{3, 6}, {8, 6}} {
		before := evenCluster(brokersIn(1, sizes[0]), 5, 24)
		plan := must(assign.Rebalance{Brokers: brokersIn(1, sizes[1]), Partitions: before}.ByCount())
		counts := map[string]int{}
		for _, p := range plan.Partitions {
			for _, broker := range p.Replicas {
				counts[fmt.Sprint(p.Topic, " on ", broker)]++
			}
		}
		for place, count := range counts {
			if count < 11 || count > 13 || len(counts) != 30 {
				t.Errorf("%v: %d of %s, where 12 is even", sizes, count, place)
			}
		}
	}
}

func TestAnExpansionMovesOnlyWhatTheNewBrokersTake(t *testing.T) {
	if plan := must(expansion(2000).ByCount()); plan.Moves != 600 {
		t.Error(plan.Moves)
	}
}

func TestPlanningEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	r := expansion(2000)
	for _, plan := range []func(context.Context) (assign.Plan, error){r.ByCountContext, r.ByBytesContext} {
		if _, err := plan(ctx); !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	}
}

func expansion(partitions int) assign.Rebalance {
	return assign.Rebalance{Brokers: brokersIn(4, 200), Partitions: evenCluster(brokersIn(4, 180), partitions/100, 100)}
}

// BenchmarkExpansion goes from 180 to 200 brokers in 4 racks, at replication 3.
func BenchmarkExpansion(b *testing.B) {
	for _, partitions := range []int{20_000, 60_000, 200_000} {
		r := expansion(partitions)
		for name, plan := range map[string]func() (assign.Plan, error){"count": r.ByCount, "bytes": r.ByBytes} {
			b.Run(fmt.Sprint(name, "/", partitions), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					moves := must(plan()).Moves
					b.ReportMetric(float64(moves), "moves")
					if name == "count" && moves != partitions*3/10 {
						b.Fatalf("%d moves", moves)
					}
				}
			})
		}
	}
}

// BenchmarkOtherChanges has 200,000 partitions too.
func BenchmarkOtherChanges(b *testing.B) {
	drain, factor, racks, few := expansion(200_000), expansion(200_000), expansion(200_000), expansion(0)
	drain.Brokers = drain.Brokers[:161]
	racks.Brokers = brokersIn(3, 180)
	for i := range factor.Partitions {
		factor.Partitions[i].Factor = 2 + i%4
	}
	few.Brokers = brokersIn(1, 5)
	few.Partitions = evenCluster(brokersIn(1, 4), 2000, 100)
	changes := map[string]assign.Rebalance{"drain": drain, "factor": factor, "racks": racks, "five-brokers": few}
	for name, r := range changes {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(must(r.ByCount()).Moves), "moves")
			}
		})
	}
}

func TestImpossibleRequestsAreNamed(t *testing.T) {
	one := []assign.Placement{{Topic: "t", Replicas: []int32{0, 1}}}
	for want, r := range map[string]assign.Rebalance{
		"t-0 needs 2 replicas":      {Brokers: brokersIn(1, 1), Partitions: one},
		"t-0 is listed twice":       {Brokers: brokersIn(1, 2), Partitions: append(one, one...)},
		"broker 0 is listed twice":  {Brokers: append(brokersIn(1, 2), brokersIn(1, 1)...)},
		"not all brokers have rack": {Brokers: []assign.Broker{{ID: 1}, {ID: 2, Rack: "a"}}},
		"must be 1 to 2000":         {Brokers: brokersIn(1, 2001)},
	} {
		if _, err := r.ByCount(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func ExampleRebalance_ByCount() {
	plan, err := assign.Rebalance{
		Brokers: []assign.Broker{{ID: 1}, {ID: 2}, {ID: 3}},
		Partitions: []assign.Placement{
			{Topic: "orders", Partition: 0, Replicas: []int32{1, 2}},
			{Topic: "orders", Partition: 1, Replicas: []int32{2, 1}},
			{Topic: "orders", Partition: 2, Replicas: []int32{1, 2}},
		},
	}.ByCount()
	fmt.Println(plan.Moves, "moves", err)
	// Output: 2 moves <nil>
}
