package assign

import "slices"

// sample is how many fitting partitions are compared for one shift.
const sample = 24

// replicaNetwork counts the partitions that could shift a replica between any two brokers. Most of those that may
// go to a rack may go to any of its brokers, so it counts by rack, and the exceptions by broker. Each count is
// kept apart for replicas that are where they were [0] and those that have arrived [1].
type replicaNetwork struct {
	*layout
	toRack   [][2]int32 // by broker and rack
	toOwn    [][2]int32 // by pair: the other broker has a replica already
	toOld    [][2]int32 // by pair: the other broker had one, so going there is no move
	examined int        // partitions that searches have looked at
}

func newReplicaNetwork(l *layout) *replicaNetwork {
	brokers := len(l.brokers)
	n := &replicaNetwork{
		layout: l,
		toRack: make([][2]int32, brokers*len(l.sizes)),
		toOwn:  make([][2]int32, brokers*brokers),
		toOld:  make([][2]int32, brokers*brokers),
	}
	for i := range l.items {
		n.tally(&l.items[i], 1)
	}
	return n
}

// tally adds (1) or removes (-1) the item's part in the counts.
func (n *replicaNetwork) tally(it *item, change int32) {
	now := n.now(it)
	for _, from := range now {
		arrived := n.movesTo(it, from)
		for rack := range n.sizes {
			if !n.allowsShift(now, n.rackOf[from], rack) {
				continue
			}
			n.toRack[int(from)*len(n.sizes)+rack][arrived] += change
			for _, to := range now {
				if n.rackOf[to] == rack {
					n.toOwn[n.pair(from, to)][arrived] += change
				}
			}
			for _, to := range n.old(it) {
				if n.rackOf[to] == rack && !slices.Contains(now, to) {
					n.toOld[n.pair(from, to)][arrived] += change
				}
			}
		}
	}
}

func (n *replicaNetwork) cost(from, to node) int {
	pair := n.pair(from, to)
	all, own, old := &n.toRack[int(from)*len(n.sizes)+n.rackOf[to]], &n.toOwn[pair], &n.toOld[pair]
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

func (n *replicaNetwork) shift(from, to node, cost int) {
	slot, _ := n.choose(from, to, cost)
	n.shiftSlot(from, to, slot)
}

// choose finds a replica that can shift at that cost, of the topic that it most evens out. The cost must be what
// [replicaNetwork.cost] gives for the pair, so that there is such a replica.
func (n *replicaNetwork) choose(from, to node, cost int) (slot int, gain int32) {
	var room [sample]int
	slots := n.fitting(room[:0], from, to, cost)

	// Topic counts are seldom in the cache. This loop does not branch on them, so the processor fetches many at once.
	var gains [sample]int32
	for i, at := range slots {
		gains[i] = n.topics.gain(n.held[from][at].topic, from, to)
	}
	gain = slices.Max(gains[:len(slots)])
	return slots[slices.Index(gains[:], gain)], gain
}

// fitting appends to slots a sample of from's replicas that can shift at that cost. Where they are rare, it settles
// for fewer, but for at least one.
func (n *replicaNetwork) fitting(slots []int, from, to node, cost int) []int {
	enough := n.examined + 16*sample
	for slot, it := range n.search(from, to) {
		n.examined++
		if len(slots) > 0 && n.examined > enough {
			break
		}
		if n.movesTo(it, to)-n.movesTo(it, from) != cost || !n.mayShift(it, from, to) {
			continue
		}
		slots = append(slots, slot)
		if len(slots) == sample {
			break
		}
	}
	return slots
}

// shiftSlot moves the replica at a slot of from's holdings, and keeps the counts true.
func (n *replicaNetwork) shiftSlot(from, to node, slot int) {
	it := n.held[from][slot] // It is a copy, because the move puts another item in the slot.
	n.tally(&it, -1)
	n.move(from, to, slot)
	n.tally(&it, 1)
}
