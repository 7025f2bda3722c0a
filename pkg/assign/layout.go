package assign

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
)

// layout is an assignment that always satisfies the racks, and in which replicas can be shifted.
type layout struct {
	*racks
	replicaSets
	holdings
	given  []Placement // sorted by topic and number
	items  []item      // one for each of given
	topics topicCounts
	random *rand.Rand

	load                       []int64 // the weight on each broker, with what is pinned
	pinnedLeaders, pinnedBytes []int64
}

// newLayout gives each partition a valid set with the fewest moves, whatever the balance.
func newLayout(ctx context.Context, r Rebalance, weigh func(Placement) int64) (*layout, error) {
	racks, err := newRacks(r.Brokers)
	if err != nil {
		return nil, err
	}
	count := len(r.Brokers)
	l := &layout{
		racks:         racks,
		given:         sortedPlacements(r.Partitions),
		random:        rand.New(rand.NewPCG(r.Seed, 0)),
		load:          make([]int64, count),
		pinnedLeaders: make([]int64, count),
		pinnedBytes:   make([]int64, count),
	}
	if err := checkPlacements(l.given, count); err != nil {
		return nil, err
	}
	numbers, replicas := numberTopics(l.given, r.Pinned)
	l.topics = newTopicCounts(replicas, count)
	l.addGiven(numbers, weigh)
	for _, p := range r.Pinned {
		l.addPinned(p, numbers[p.Topic], weigh(p))
	}
	if err := l.chooseFirstSets(ctx); err != nil {
		return nil, err
	}
	return l, nil
}

// checkPlacements needs them sorted, so that a repeated partition follows its twin.
func checkPlacements(sorted []Placement, brokers int) error {
	for i, p := range sorted {
		if err := p.check(brokers); err != nil {
			return err
		}
		if i > 0 && p.Partition == sorted[i-1].Partition && p.Topic == sorted[i-1].Topic {
			return fmt.Errorf("%s-%d is listed twice", p.Topic, p.Partition)
		}
	}
	return nil
}

// addGiven makes the items, and counts their replicas on the old brokers. It leaves their present sets vacant.
func (l *layout) addGiven(topicNumbers map[string]int32, weigh func(Placement) int64) {
	size := 0
	for _, p := range l.given {
		size += len(p.Replicas) + p.plannedFactor()
	}
	l.packed = make([]node, 0, size)
	l.items = make([]item, len(l.given))
	for i, p := range l.given {
		it := &l.items[i]
		*it = item{
			weight: weigh(p),
			index:  int32(i),
			topic:  topicNumbers[p.Topic],
			start:  int32(len(l.packed)),
			factor: int16(p.plannedFactor()),
		}
		for _, id := range p.Replicas {
			if b, listed := l.index[id]; listed {
				l.packed = append(l.packed, b)
				it.oldCount++
				l.count(it, b, 1)
			}
		}
		for range it.factor {
			l.packed = append(l.packed, vacant)
		}
	}
}

func (l *layout) addPinned(p Placement, topic int32, weight int64) {
	for _, id := range p.Replicas {
		b, listed := l.index[id]
		if !listed {
			continue
		}
		l.count(&item{weight: weight, topic: topic}, b, 1)
		l.pinnedBytes[b] += p.Bytes
		if id == p.Replicas[0] {
			l.pinnedLeaders[b]++
		}
	}
}

// count records that b gains (1) or loses (-1) a replica of the item.
func (l *layout) count(it *item, b node, change int32) {
	l.load[b] += int64(change) * it.weight
	l.topics.add(it.topic, b, change)
}

// mayShift reports whether the item's set stays valid if its replica on one broker goes to the other.
func (l *layout) mayShift(it *item, from, to node) bool {
	now := l.now(it)
	return !slices.Contains(now, to) && l.allowsShift(now, l.rackOf[from], l.rackOf[to])
}

// move shifts the replica that is at a slot of from's holdings.
func (l *layout) move(from, to node, slot int) {
	it := l.held[from][slot]
	l.transfer(from, to, slot)
	now := l.now(&it)
	now[slices.Index(now, from)] = to
	l.count(&it, from, -1)
	l.count(&it, to, 1)
}
