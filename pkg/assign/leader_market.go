package assign

import "slices"

// leaderMarket is a market whose units are leaderships, which shift among each partition's replicas.
type leaderMarket struct {
	items    []item
	was, now []node // was is -1 if the old leader has no replica any more
	load     []int64
	holdings
	offers [][3]int32 // by pair, and by cost from -1
}

// chooseLeaders returns each item's leader.
func (l *layout) chooseLeaders() []node {
	count := len(l.brokers)
	m := &leaderMarket{l.items, make([]node, len(l.items)), make([]node, len(l.items)), slices.Clone(l.pinnedLeaders), newHoldings(count), make([][3]int32, count*count)}
	for i, it := range l.items {
		if m.was[i] = -1; len(it.old) > 0 && l.brokers[it.old[0]].ID == l.given[i].Replicas[0] && slices.Contains(it.now, it.old[0]) {
			m.was[i] = it.old[0]
			m.enter(int32(i), m.was[i])
		}
	}
	for i, it := range l.items {
		if m.was[i] < 0 {
			m.enter(int32(i), slices.MinFunc(it.now, func(a, b node) int { return int(m.load[a] - m.load[b]) }))
		}
	}
	level(m, m.load)
	return m.now
}

func (m *leaderMarket) enter(index int32, leader node) {
	m.now[index], m.held[leader] = leader, append(m.held[leader], index)
	m.tally(index, 1)
}

func (m *leaderMarket) tally(index, change int32) {
	from := m.now[index]
	m.load[from] += int64(change)
	for _, to := range m.items[index].now {
		if to != from {
			m.offers[m.pair(from, to)][m.costOf(index, to)+1] += change
		}
	}
}

func (m *leaderMarket) costOf(index int32, to node) int {
	switch m.was[index] {
	case to:
		return -1
	case m.now[index]:
		return 1
	default:
		return 0
	}
}

func (m *leaderMarket) cost(from, to node) int {
	for i, count := range &m.offers[m.pair(from, to)] {
		if count > 0 {
			return i - 1
		}
	}
	return blocked
}

func (m *leaderMarket) shift(from, to node, cost int) {
	for slot, index := range m.search(from, to) {
		if m.costOf(index, to) == cost && slices.Contains(m.items[index].now, to) {
			m.tally(index, -1)
			m.now[m.hand(from, to, slot)] = to
			m.tally(index, 1)
			return
		}
	}
}
