package assign

import (
	"cmp"
	"context"
	"slices"
)

// chooseFirstSets gives every item the valid set from which balancing starts, and lists it in its brokers' holdings.
// All replicas that cannot stay are dropped before any is added, so that the choice of new brokers sees true loads.
func (l *layout) chooseFirstSets(ctx context.Context) error {
	order := heaviestFirst(l.items, l.random)
	l.repack(order)
	for i := range order {
		l.keepValid(&order[i])
	}
	for i := range order {
		if err := ctx.Err(); err != nil {
			return err
		}
		l.fillVacancies(&order[i])
	}

	sizes := make([]int, len(l.brokers))
	for i := range order {
		for _, b := range l.now(&order[i]) {
			sizes[b]++
		}
	}
	l.holdings = newHoldings(sizes)
	for i := range order {
		for _, b := range l.now(&order[i]) {
			l.held[b] = append(l.held[b], order[i])
		}
	}
	return nil
}

// repack stores the sets in the order of the holdings. Balancing by bytes mostly searches the heaviest items, whose
// sets then lie together in a small part of the array.
func (l *layout) repack(order []item) {
	packed := make([]node, 0, len(l.packed))
	for i := range order {
		it := &order[i]
		start := int32(len(packed))
		packed = append(packed, l.old(it)...)
		packed = append(packed, l.now(it)...)
		it.start = start
		l.items[it.index].start = start
	}
	l.packed = packed
}

// keepValid keeps as many old replicas as the racks allow, those on lighter brokers first. Valid sets are the bases
// of a matroid, so no order of choosing keeps fewer than another.
func (l *layout) keepValid(it *item) {
	var room [8]node // It saves an allocation at any usual factor.
	lightest := append(room[:0], l.old(it)...)
	slices.SortStableFunc(lightest, func(a, b node) int { return cmp.Compare(l.load[a], l.load[b]) })
	now := l.now(it)
	kept := 0
	for _, b := range lightest {
		if l.admits(now[:kept], l.rackOf[b], len(now)) {
			now[kept] = b
			kept++
		} else {
			l.count(it, b, -1)
		}
	}
}

// fillVacancies puts the lightest brokers that fit in the vacant places, which are at the end of the item's set.
func (l *layout) fillVacancies(it *item) {
	now := l.now(it)
	for i := range now {
		if now[i] == vacant {
			now[i] = l.lightestFitting(it, now[:i])
			l.count(it, now[i], 1)
		}
	}
}

// lightestFitting returns the best broker to add to those chosen. It starts at a random one, to spread ties.
func (l *layout) lightestFitting(it *item, chosen []node) node {
	best := vacant
	start := l.random.IntN(len(l.brokers))
	for i := range l.brokers {
		b := node((start + i) % len(l.brokers))
		better := best == vacant || l.lighter(it, b, best)
		if better && !slices.Contains(chosen, b) && l.admits(chosen, l.rackOf[b], int(it.factor)) {
			best = b
		}
	}
	return best
}

// lighter compares brokers by load, then by their replicas of the item's topic, then by their pinned leaders.
func (l *layout) lighter(it *item, a, b node) bool {
	if l.load[a] != l.load[b] {
		return l.load[a] < l.load[b]
	}
	byTopic := cmp.Compare(l.topics.on(it.topic, a), l.topics.on(it.topic, b))
	return cmp.Or(byTopic, cmp.Compare(l.pinnedLeaders[a], l.pinnedLeaders[b])) < 0
}
