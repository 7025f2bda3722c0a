package assign

import "iter"

// holdings lists the items on each broker.
type holdings struct {
	held [][]int32
	// cursors has, for each pair of brokers, where the last search ended. Going on from there keeps searches
	// from passing the same unfit items again and again.
	cursors []int32
}

func newHoldings(brokers int) holdings {
	return holdings{held: make([][]int32, brokers), cursors: make([]int32, brokers*brokers)}
}

func (h *holdings) pair(from, to node) int { return int(from)*len(h.held) + int(to) }

// search yields each slot of from's holdings, with its item, once.
func (h *holdings) search(from, to node) iter.Seq2[int, int32] {
	return func(yield func(int, int32) bool) {
		held, cursor := h.held[from], &h.cursors[h.pair(from, to)]
		for range held {
			*cursor++
			if int(*cursor) >= len(held) {
				*cursor = 0
			}
			if !yield(int(*cursor), held[*cursor]) {
				return
			}
		}
	}
}

func (h *holdings) resumeAt(from, to node, slot int) { h.cursors[h.pair(from, to)] = int32(slot) }

// hand passes the item at a slot to another broker, and returns it. The last of from's items takes the slot.
func (h *holdings) hand(from, to node, slot int) int32 {
	held := h.held[from]
	index, last := held[slot], len(held)-1
	held[slot] = held[last]
	h.held[from] = held[:last]
	h.held[to] = append(h.held[to], index)
	return index
}
