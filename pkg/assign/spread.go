package assign

import "slices"

// spreadTopics trades replicas that are moving anyway, as long as that evens topics out and leaves the moves and
// the balance as they are.
func (m *replicaMarket) spreadTopics() {
	const mostRounds = 8
	limit := m.examined + 1_000_000 + 25*len(m.items) // Its time grows no faster than the cluster.
	for round, traded := 0, true; traded && round < mostRounds; round++ {
		traded = false
		for from := range node(len(m.brokers)) {
			for slot := len(m.held[from]) - 1; slot >= 0 && m.examined < limit; slot-- {
				it := &m.items[m.held[from][slot]]
				if it.arrives(from) == 1 && it.topic.on(from) > 1 && m.tradeAway(it, from, slot) {
					traded = true
				}
			}
		}
	}
}

// tradeAway tries the brokers that the partition left, and a sample of the others.
func (m *replicaMarket) tradeAway(it *item, from node, slot int) bool {
	if slices.ContainsFunc(it.old, func(to node) bool { return m.trade(it, from, to, slot) }) {
		return true
	}
	start := m.random.IntN(len(m.brokers))
	for i := range min(len(m.brokers), sample) {
		if m.trade(it, from, node((start+i)%len(m.brokers)), slot) {
			return true
		}
	}
	return false
}

func (m *replicaMarket) trade(it *item, from, to node, slot int) bool {
	cost, gain := it.arrives(to)-1, it.evens(from, to)
	if gain < 0 || !m.mayShift(it, from, to) {
		return false
	}
	if gain > 0 && cost == 0 && m.load[from] == m.load[to]+1 {
		m.shiftSlot(from, to, slot)
		return true
	}
	if m.cost(to, from) != -cost || gain == 0 && cost == 0 { // The other replica has its own turn to find such a trade.
		return false
	}
	other, otherGain := m.choose(to, from, -cost)
	if gain+otherGain <= 0 {
		return false
	}
	m.shiftSlot(from, to, slot)
	m.shiftSlot(to, from, other)
	return true
}
