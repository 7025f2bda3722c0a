package assign

import (
	"context"
	"slices"
)

// leaderNetwork is a flow network whose units are leaderships, which shift among each partition's replicas.
type leaderNetwork struct {
	items    []item
	was, now []node // was is -1 if the old leader has no replica any more
	load     []int64
	holdings
	arcs [][3]int32 // by pair, and by cost from -1
}

// chooseLeaders returns each item's leader.
func (l *layout) chooseLeaders(ctx context.Context) ([]node, error) {
	count := len(l.brokers)
	n := &leaderNetwork{
		items:    l.items,
		was:      make([]node, len(l.items)),
		now:      make([]node, len(l.items)),
		load:     slices.Clone(l.pinnedLeaders),
		holdings: newHoldings(count),
		arcs:     make([][3]int32, count*count),
	}
	for i, it := range l.items {
		n.was[i] = -1
		if len(it.old) > 0 && l.brokers[it.old[0]].ID == l.given[i].Replicas[0] && slices.Contains(it.now, it.old[0]) {
			n.was[i] = it.old[0]
			n.enter(int32(i), n.was[i])
		}
	}
	for i, it := range l.items {
		if n.was[i] < 0 {
			n.enter(int32(i), slices.MinFunc(it.now, func(a, b node) int { return int(n.load[a] - n.load[b]) }))
		}
	}
	err := level(ctx, n, n.load)
	return n.now, err
}

func (n *leaderNetwork) enter(index int32, leader node) {
	n.now[index] = leader
	n.held[leader] = append(n.held[leader], index)
	n.tally(index, 1)
}

func (n *leaderNetwork) tally(index, change int32) {
	from := n.now[index]
	n.load[from] += int64(change)
	for _, to := range n.items[index].now {
		if to != from {
			n.arcs[n.pair(from, to)][n.costOf(index, to)+1] += change
		}
	}
}

func (n *leaderNetwork) costOf(index int32, to node) int {
	switch n.was[index] {
	case to:
		return -1
	case n.now[index]:
		return 1
	default:
		return 0
	}
}

func (n *leaderNetwork) cost(from, to node) int {
	for i, count := range &n.arcs[n.pair(from, to)] {
		if count > 0 {
			return i - 1
		}
	}
	return blocked
}

func (n *leaderNetwork) shift(from, to node, cost int) {
	for slot, index := range n.search(from, to) {
		if n.costOf(index, to) == cost && slices.Contains(n.items[index].now, to) {
			n.tally(index, -1)
			n.hand(from, to, slot)
			n.now[index] = to
			n.tally(index, 1)
			return
		}
	}
}
