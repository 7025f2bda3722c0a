package assign_test

import (
	"cmp"
	"maps"
	"math/bits"
	"slices"

	"github.com/kgo-cli/kgo/pkg/assign"
)

// This file judges plans by exhaustion, and shares nothing with the planner.

// evenSets lists the sets of that size, as bit masks, whose counts by rack have the least sum of squares.
func evenSets(brokers []assign.Broker, size int) (sets []uint) {
	least := 0
	for set := range uint(1) << len(brokers) {
		if bits.OnesCount(set) != size {
			continue
		}
		byRack, squares := map[string]int{}, 0
		for i, broker := range brokers {
			byRack[broker.Rack] += int(set >> i & 1)
		}
		for _, count := range byRack {
			squares += count * count
		}
		if sets == nil || squares < least {
			sets = nil
			least = squares
		}
		if squares == least {
			sets = append(sets, set)
		}
	}
	return sets
}

func maskOf(brokers []assign.Broker, replicas []int32) (set uint) {
	for i, broker := range brokers {
		if slices.Contains(replicas, broker.ID) {
			set |= 1 << i
		}
	}
	return set
}

type loads [8]int

func (l loads) with(set uint) loads {
	for i := range l {
		l[i] += int(set >> i & 1)
	}
	return l
}

// score is better if it is lower, the squares first.
type score struct{ squares, changes int }

// best tries every way to take one of each partition's options. Ways that reach the same loads are merged.
func best(start loads, options [][]uint, was []uint) score {
	reached := map[loads]int{start: 0}
	for i, sets := range options {
		next := map[loads]int{}
		for before, changes := range reached {
			for _, set := range sets {
				after, cost := before.with(set), changes+bits.OnesCount(set&^was[i])
				if known, ok := next[after]; !ok || cost < known {
					next[after] = cost
				}
			}
		}
		reached = next
	}
	var scores []score
	for end := range maps.Keys(reached) {
		s := score{changes: reached[end]}
		for _, load := range end {
			s.squares += load * load
		}
		scores = append(scores, s)
	}
	return slices.MinFunc(scores, func(a, b score) int { return cmp.Or(a.squares-b.squares, a.changes-b.changes) })
}

// verdict has a plan's scores beside the best that can be had.
type verdict struct {
	racksHold                                    bool
	replicas, bestReplicas, leaders, bestLeaders score
}

// judge needs r.Partitions in the plan's order.
func judge(r assign.Rebalance, plan assign.Plan) verdict {
	var pinned, pinnedLeaders loads
	for _, p := range r.Pinned {
		pinned = pinned.with(maskOf(r.Brokers, p.Replicas))
		pinnedLeaders = pinnedLeaders.with(maskOf(r.Brokers, p.Replicas[:1]))
	}
	v := verdict{racksHold: len(plan.Partitions) == len(r.Partitions)}
	var sets, chosen, mayLead, lead [][]uint
	var was, led []uint
	for i, p := range r.Partitions {
		replicas, factor := plan.Partitions[i].Replicas, cmp.Or(p.Factor, len(p.Replicas))
		sets = append(sets, evenSets(r.Brokers, factor))
		chosen = append(chosen, []uint{maskOf(r.Brokers, replicas)})
		v.racksHold = v.racksHold && len(replicas) == factor && slices.Contains(sets[i], chosen[i][0])
		was = append(was, maskOf(r.Brokers, p.Replicas))
		led = append(led, maskOf(r.Brokers, p.Replicas[:min(len(p.Replicas), 1)]))
		mayLead = append(mayLead, nil)
		lead = append(lead, []uint{maskOf(r.Brokers, replicas[:1])})
		for j := range replicas {
			mayLead[i] = append(mayLead[i], maskOf(r.Brokers, replicas[j:j+1]))
		}
	}
	v.replicas, v.bestReplicas = best(pinned, chosen, was), best(pinned, sets, was)
	v.leaders, v.bestLeaders = best(pinnedLeaders, lead, led), best(pinnedLeaders, mayLead, led)
	return v
}
