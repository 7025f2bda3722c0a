package assign

import (
	"cmp"
	"context"
	"slices"
)

// leaderNetwork is a flow network whose units are leaderships, which shift among each partition's replicas.
type leaderNetwork struct {
	replicaSets
	holdings              // the items that each broker leads
	oldLeaders []node     // by item; vacant if the old leader has no replica any more
	leaders    []node     // by item
	load       []int64    // the leaderships on each broker, with those that are pinned
	arcs       [][3]int32 // how many leaderships could shift, by pair of brokers and by cost from -1
}

// chooseLeaders returns each item's leader.
func (l *layout) chooseLeaders(ctx context.Context) ([]node, error) {
	count := len(l.brokers)
	n := &leaderNetwork{
		replicaSets: l.replicaSets,
		oldLeaders:  make([]node, len(l.items)),
		leaders:     make([]node, len(l.items)),
		load:        slices.Clone(l.pinnedLeaders),
		arcs:        make([][3]int32, count*count),
	}
	sizes := make([]int, count)
	for i := range l.items {
		leader := l.survivingLeader(&l.items[i])
		n.oldLeaders[i] = leader
		if leader != vacant {
			sizes[leader]++
		}
	}
	n.holdings = newHoldings(sizes)

	// Leaders that can stay come first, so that the other partitions see which replica leads the fewest.
	for i, leader := range n.oldLeaders {
		if leader != vacant {
			n.add(&l.items[i], leader)
		}
	}
	byLoad := func(a, b node) int { return cmp.Compare(n.load[a], n.load[b]) }
	for i, leader := range n.oldLeaders {
		if leader == vacant {
			it := &l.items[i]
			n.add(it, slices.MinFunc(l.now(it), byLoad))
		}
	}
	err := level(ctx, n, n.load)
	return n.leaders, err
}

// survivingLeader returns the item's old preferred leader if that still has a replica, and otherwise vacant.
func (l *layout) survivingLeader(it *item) node {
	old := l.old(it)
	if len(old) > 0 && l.brokers[old[0]].ID == l.given[it.index].Replicas[0] && slices.Contains(l.now(it), old[0]) {
		return old[0]
	}
	return vacant
}

func (n *leaderNetwork) add(it *item, leader node) {
	n.leaders[it.index] = leader
	n.held[leader] = append(n.held[leader], *it)
	n.tally(it, 1)
}

// tally adds (1) or removes (-1) the item's part in the loads and the arcs.
func (n *leaderNetwork) tally(it *item, change int32) {
	from := n.leaders[it.index]
	n.load[from] += int64(change)
	for _, to := range n.now(it) {
		if to != from {
			n.arcs[n.pair(from, to)][n.costOf(it, from, to)+1] += change
		}
	}
}

// costOf is what a shift of the item's leadership adds to the number of leader changes.
func (n *leaderNetwork) costOf(it *item, from, to node) int {
	switch n.oldLeaders[it.index] {
	case to:
		return -1
	case from:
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
	for slot, it := range n.search(from, to) {
		if slices.Contains(n.now(it), to) && n.costOf(it, from, to) == cost {
			n.tally(it, -1)
			n.leaders[it.index] = to
			n.tally(it, 1)
			n.transfer(from, to, slot)
			return
		}
	}
}
