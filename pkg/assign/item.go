package assign

import "slices"

// item stands for one partition of a plan in the making. It never changes, so each broker's holdings keep a copy,
// and a search reads them in sequence. What does change, the partition's brokers, is in [replicaSets].
type item struct {
	weight int64 // what one replica adds to a broker's load
	index  int32 // its place among the sorted partitions
	topic  int32 // its topic's number in topicCounts

	start            int32 // where its brokers begin in replicaSets
	oldCount, factor int16
}

// vacant takes the place of a replica whose broker is yet to be chosen.
const vacant node = -1

// replicaSets has the old and then the present brokers of each item. Searches visit items in no order, so the sets
// are packed into one array, which is small enough for the processor's cache.
type replicaSets struct {
	packed []node
}

// old returns the brokers that had the partition before the plan, without those that are being drained.
func (s *replicaSets) old(it *item) []node {
	return s.packed[it.start:][:it.oldCount]
}

// now returns the brokers that have the partition at this point of the plan. Writing to it changes the plan.
func (s *replicaSets) now(it *item) []node {
	return s.packed[it.start+int32(it.oldCount):][:it.factor]
}

// movesTo is 1 if having a replica on b is a move, and 0 if b had one before.
func (s *replicaSets) movesTo(it *item, b node) int {
	if slices.Contains(s.old(it), b) {
		return 0
	}
	return 1
}
