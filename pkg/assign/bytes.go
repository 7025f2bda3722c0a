package assign

import (
	"cmp"
	"context"
	"slices"
)

// bytesSample is how many fitting partitions are compared for one move, or on each side of a swap.
const bytesSample = 128

// levelBytes relieves the fullest broker that can be relieved, again and again. Every step lowers the sum of
// squares, so it ends.
func (l *layout) levelBytes(ctx context.Context) error {
	var total int64
	order := make([]node, len(l.load))
	for b, load := range l.load {
		total += load
		order[b] = node(b)
	}
	mean := total / int64(len(order))
	slack := mean / 100

	stuck := make([]bool, len(order))
	moved := false
	for ctx.Err() == nil {
		slices.SortStableFunc(order, func(a, b node) int { return cmp.Compare(l.load[b], l.load[a]) })
		emptiest := l.load[order[len(order)-1]]
		at := slices.IndexFunc(order, func(b node) bool {
			return !stuck[b] && (l.load[b] > mean+slack || l.load[b] > mean && emptiest < mean-slack)
		})
		switch {
		case at >= 0 && l.relieve(order[at], order[at+1:], mean, slack):
			moved = true
		case at >= 0:
			stuck[order[at]] = true
		case moved:
			clear(stuck)
			moved = false
		default:
			return nil
		}
	}
	return ctx.Err()
}

// relieve tries the emptiest brokers first, and swaps only if no single move helps, since a swap copies more.
func (l *layout) relieve(from node, lighter []node, mean, slack int64) bool {
	for _, swap := range []bool{false, true} {
		for _, to := range slices.Backward(lighter) {
			gap := l.load[from] - l.load[to]
			ideal := max(min(l.load[from]-mean, mean-l.load[to]), gap/4)
			if gap > slack && l.exchange(from, to, swap, ideal) {
				return true
			}
		}
	}
	return false
}

// candidate is a replica that may shift, known by its slot in its broker's holdings.
type candidate struct {
	slot   int
	weight int64
}

// exchange makes the move or swap whose net weight is nearest to the ideal, and reports whether it found one. The
// net weight must be below the gap between the brokers, or they would only trade places. A swap copies two replicas,
// so it must also narrow the gap by more than an eighth.
func (l *layout) exchange(from, to node, swap bool, ideal int64) bool {
	gap := l.load[from] - l.load[to]
	var givesRoom, returnsRoom [bytesSample]candidate
	returns := []candidate{{slot: -1}} // A plain move takes nothing back.
	if swap {
		returns = l.candidates(returnsRoom[:0], to, from)
	}
	var out, back candidate
	nearest := int64(-1)
	for _, give := range l.candidates(givesRoom[:0], from, to) {
		for _, take := range returns {
			net := give.weight - take.weight
			worthwhile := net > 0 && net < gap && (!swap || min(net, gap-net) > gap/16)
			if miss := max(net-ideal, ideal-net); worthwhile && (nearest < 0 || miss < nearest) {
				out = give
				back = take
				nearest = miss
			}
		}
	}
	if nearest < 0 {
		return false
	}
	l.resumeAfter(from, to, out.slot) // Holdings begin heaviest first, so the next best are right behind it.
	l.move(from, to, out.slot)
	if swap {
		l.move(to, from, back.slot)
	}
	return true
}

// candidates appends to found a sample of from's replicas that may go to the other broker. It leaves out those
// below 1% of from's mean size, since moving them would only cause work.
func (l *layout) candidates(found []candidate, from, to node) []candidate {
	least := l.load[from] / int64(max(len(l.held[from]), 1)) / 100
	for slot, it := range l.search(from, to) {
		if it.weight >= least && l.mayShift(it, from, to) {
			found = append(found, candidate{slot: slot, weight: it.weight})
			if len(found) == bytesSample {
				break
			}
		}
	}
	return found
}
