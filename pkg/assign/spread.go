package assign

import "slices"

// spreadTopics trades replicas that are moving anyway, as long as that evens topics out and leaves the moves and
// the balance as they are.
func (n *replicaNetwork) spreadTopics() {
	const mostRounds = 8
	limit := n.examined + 1_000_000 + 25*len(n.items) // This keeps the time in proportion to the cluster.
	for round, traded := 0, true; traded && round < mostRounds; round++ {
		traded = false
		for from := range node(len(n.brokers)) {
			for slot := len(n.held[from]) - 1; slot >= 0 && n.examined < limit; slot-- {
				it := &n.held[from][slot]
				if n.movesTo(it, from) == 1 && n.topics.on(it.topic, from) > 1 && n.tradeAway(it, from, slot) {
					traded = true
				}
			}
		}
	}
}

// tradeAway tries the brokers that the partition left, and a sample of the others.
func (n *replicaNetwork) tradeAway(it *item, from node, slot int) bool {
	if slices.ContainsFunc(n.old(it), func(to node) bool { return n.trade(it, from, to, slot) }) {
		return true
	}
	start := n.random.IntN(len(n.brokers))
	for i := range min(len(n.brokers), sample) {
		if n.trade(it, from, node((start+i)%len(n.brokers)), slot) {
			return true
		}
	}
	return false
}

// trade shifts the replica at that slot, and another one back if the balance or the moves need it. It does so only
// if their topics get more even in sum, and reports whether it did.
func (n *replicaNetwork) trade(it *item, from, to node, slot int) bool {
	cost := n.movesTo(it, to) - 1
	gain := n.topics.gain(it.topic, from, to)
	if gain < 0 || !n.mayShift(it, from, to) {
		return false
	}
	if gain > 0 && cost == 0 && n.load[from] == n.load[to]+1 {
		n.shiftSlot(from, to, slot)
		return true
	}
	if n.cost(to, from) != -cost || gain == 0 && cost == 0 {
		return false // The other replica has its own turn to find such a trade.
	}
	other, otherGain := n.choose(to, from, -cost)
	if gain+otherGain <= 0 {
		return false
	}
	n.shiftSlot(from, to, slot)
	n.shiftSlot(to, from, other)
	return true
}
