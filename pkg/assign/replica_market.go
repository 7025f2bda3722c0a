package assign

import "slices"

// sample is how many fitting partitions are compared for one shift.
const sample = 24

// replicaMarket counts the partitions that could shift a replica between any two brokers. Most of those that may
// go to a rack may go to any of its brokers, so it counts by rack, and the exceptions by broker. Each count is
// kept apart for replicas that are where they were [0] and those that have arrived [1].
type replicaMarket struct {
	*layout
	toRack   [][2]int32 // by broker and rack
	toOwn    [][2]int32 // by pair: the other broker has a replica already
	toOld    [][2]int32 // by pair: the other broker had one, so going there is no move
	examined int        // partitions that searches have looked at
}

func newReplicaMarket(l *layout) *replicaMarket {
	brokers := len(l.brokers)
	m := &replicaMarket{l, make([][2]int32, brokers*len(l.sizes)), make([][2]int32, brokers*brokers), make([][2]int32, brokers*brokers), 0}
	for i := range l.items {
		m.tally(&l.items[i], 1)
	}
	return m
}

func (m *replicaMarket) tally(it *item, change int32) {
	for _, from := range it.now {
		arrived := it.arrives(from)
		for rack := range m.sizes {
			if !m.allowsShift(it.now, m.rackOf[from], rack) {
				continue
			}
			m.toRack[int(from)*len(m.sizes)+rack][arrived] += change
			for _, to := range it.now {
				if m.rackOf[to] == rack {
					m.toOwn[m.pair(from, to)][arrived] += change
				}
			}
			for _, to := range it.old {
				if m.rackOf[to] == rack && !slices.Contains(it.now, to) {
					m.toOld[m.pair(from, to)][arrived] += change
				}
			}
		}
	}
}

func (m *replicaMarket) cost(from, to node) int {
	pair := m.pair(from, to)
	all, own, old := &m.toRack[int(from)*len(m.sizes)+m.rackOf[to]], &m.toOwn[pair], &m.toOld[pair]
	switch {
	case old[1] > 0:
		return -1
	case old[0] > 0 || all[1] > own[1]:
		return 0
	case all[0] > own[0]:
		return 1
	default:
		return blocked
	}
}

func (m *replicaMarket) shift(from, to node, cost int) {
	slot, _ := m.choose(from, to, cost)
	m.shiftSlot(from, to, slot)
}

// choose finds a replica that can shift at that cost, of the topic that it most evens out.
func (m *replicaMarket) choose(from, to node, cost int) (slot int, gain int32) {
	slot = -1
	found, enough := 0, m.examined+16*sample
	for at, index := range m.search(from, to) {
		if m.examined++; found > 0 && m.examined > enough {
			break
		}
		it := &m.items[index]
		if it.arrives(to)-it.arrives(from) != cost || !m.mayShift(it, from, to) {
			continue
		}
		if evens := it.evens(from, to); slot < 0 || evens > gain {
			slot, gain = at, evens
		}
		if found++; found == sample {
			break
		}
	}
	return slot, gain
}

// evens is half of what a shift takes off the sum of squares of its topic's counts.
func (it *item) evens(from, to node) int32 {
	return it.topic.on(from) - it.topic.on(to) - 1
}

func (m *replicaMarket) shiftSlot(from, to node, slot int) {
	it := &m.items[m.held[from][slot]]
	m.tally(it, -1)
	m.move(from, to, slot)
	m.tally(it, 1)
}
