package assign

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
)

// item is one partition of a plan in the making.
type item struct {
	old, now []node // old has only the brokers that are still in use
	topic    *topicCounts
	weight   int64
}

// arrives is 1 if having a replica on b is a move.
func (it *item) arrives(b node) int {
	if slices.Contains(it.old, b) {
		return 0
	}
	return 1
}

// layout is an assignment that always satisfies the racks, and in which replicas can be shifted.
type layout struct {
	*racks
	given  []Placement // sorted, like items
	items  []item
	random *rand.Rand

	load                       []int64 // the weight on each broker, with what is pinned
	pinnedLeaders, pinnedBytes []int64
	holdings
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
		given:         slices.Clone(r.Partitions),
		items:         make([]item, len(r.Partitions)),
		random:        rand.New(rand.NewPCG(r.Seed, 0)),
		load:          make([]int64, count),
		pinnedLeaders: make([]int64, count),
		pinnedBytes:   make([]int64, count),
		holdings:      newHoldings(count),
	}
	slices.SortFunc(l.given, comparePlacements)
	topics := map[string]*topicCounts{}
	for i, p := range l.given {
		if err := p.check(count); err != nil {
			return nil, err
		}
		if i == 0 || p.Topic != l.given[i-1].Topic {
			topics[p.Topic] = new(topicCounts)
		} else if p.Partition == l.given[i-1].Partition {
			return nil, fmt.Errorf("%s-%d is listed twice", p.Topic, p.Partition)
		}
		l.items[i] = l.enter(p, topics[p.Topic], weigh(p))
	}
	for _, p := range r.Pinned {
		pinned := l.enter(p, cmp.Or(topics[p.Topic], new(topicCounts)), weigh(p))
		for _, b := range pinned.old {
			l.pinnedBytes[b] += p.Bytes
			if l.brokers[b].ID == p.Replicas[0] {
				l.pinnedLeaders[b]++
			}
		}
	}

	// A shuffled order makes any stretch of a broker's holdings a fair sample of its topics.
	order := l.random.Perm(len(l.items))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(l.items[b].weight, l.items[a].weight) })
	for _, i := range order {
		l.keepValid(&l.items[i], cmp.Or(l.given[i].Factor, len(l.given[i].Replicas)))
	}
	for _, i := range order {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		l.complete(&l.items[i])
		for _, b := range l.items[i].now {
			l.held[b] = append(l.held[b], int32(i))
		}
	}
	return l, nil
}

func (l *layout) enter(p Placement, topic *topicCounts, weight int64) item {
	it := item{topic: topic, weight: weight, old: make([]node, 0, len(p.Replicas))}
	for _, id := range p.Replicas {
		if b, listed := l.index[id]; listed {
			it.old = append(it.old, b)
			l.count(&it, b, 1)
		}
	}
	return it
}

func (l *layout) count(it *item, b node, change int32) {
	l.load[b] += int64(change) * it.weight
	it.topic.add(b, change, len(l.brokers))
}

// keepValid keeps as many old replicas as the racks allow, those on lighter brokers first. Valid sets are the bases
// of a matroid, so no order of choosing keeps fewer than another.
func (l *layout) keepValid(it *item, factor int) {
	it.now = make([]node, 0, factor)
	var room [8]node
	lightest := append(room[:0], it.old...)
	slices.SortStableFunc(lightest, func(a, b node) int { return cmp.Compare(l.load[a], l.load[b]) })
	for _, b := range lightest {
		if l.admits(it.now, l.rackOf[b], factor) {
			it.now = append(it.now, b)
		} else {
			l.count(it, b, -1)
		}
	}
}

// complete adds the lightest brokers that fit, until it.now is at its capacity.
func (l *layout) complete(it *item) {
	for factor := cap(it.now); len(it.now) < factor; {
		best := node(-1)
		start := l.random.IntN(len(l.brokers))
		for i := range l.brokers {
			b := node((start + i) % len(l.brokers))
			better := best < 0 || l.lighter(it, b, best)
			if better && !slices.Contains(it.now, b) && l.admits(it.now, l.rackOf[b], factor) {
				best = b
			}
		}
		it.now = append(it.now, best)
		l.count(it, best, 1)
	}
}

func (l *layout) lighter(it *item, a, b node) bool {
	if l.load[a] != l.load[b] {
		return l.load[a] < l.load[b]
	}
	byTopic := cmp.Compare(it.topic.on(a), it.topic.on(b))
	return cmp.Or(byTopic, cmp.Compare(l.pinnedLeaders[a], l.pinnedLeaders[b])) < 0
}

func (l *layout) mayShift(it *item, from, to node) bool {
	return !slices.Contains(it.now, to) && l.allowsShift(it.now, l.rackOf[from], l.rackOf[to])
}

// move shifts the replica that is at a slot of from's holdings.
func (l *layout) move(from, to node, slot int) {
	it := &l.items[l.hand(from, to, slot)]
	it.now[slices.Index(it.now, from)] = to
	l.count(it, from, -1)
	l.count(it, to, 1)
}
