package assign

import "iter"

// holdings lists the items on each broker.
type holdings struct {
	held [][]item // by broker; an index into one of its lists is a slot
	// cursors has, for each pair of brokers, where the last search ended. Going on from there keeps searches
	// from passing the same unfit items again and again.
	cursors []int32
}

// newHoldings returns empty lists, given how many items each broker will start with. Each list has room for at least
// the mean and a little more, since balancing takes it there.
func newHoldings(sizes []int) holdings {
	brokers := len(sizes)
	total := 0
	for _, size := range sizes {
		total += size
	}
	h := holdings{held: make([][]item, brokers), cursors: make([]int32, brokers*brokers)}
	for b, size := range sizes {
		room := max(size, total/brokers)
		h.held[b] = make([]item, 0, room+room/32)
	}
	return h
}

// pair is the index of two brokers in a table that has an entry for each ordered pair.
func (h *holdings) pair(from, to node) int { return int(from)*len(h.held) + int(to) }

// search yields each slot of from's holdings, with its item, once. It goes on after the slot where the last
// search for this pair ended. An item's pointer is good until the next transfer.
func (h *holdings) search(from, to node) iter.Seq2[int, *item] {
	return func(yield func(int, *item) bool) {
		held, cursor := h.held[from], &h.cursors[h.pair(from, to)]
		for range held {
			*cursor++
			if int(*cursor) >= len(held) {
				*cursor = 0
			}
			if !yield(int(*cursor), &held[*cursor]) {
				return
			}
		}
	}
}

// resumeAfter makes the next search for this pair begin right after the slot.
func (h *holdings) resumeAfter(from, to node, slot int) { h.cursors[h.pair(from, to)] = int32(slot) }

// transfer passes the item at a slot to another broker. The last of from's items takes the slot.
func (h *holdings) transfer(from, to node, slot int) {
	held := h.held[from]
	last := len(held) - 1
	h.held[to] = append(h.held[to], held[slot])
	held[slot] = held[last]
	h.held[from] = held[:last]
}
