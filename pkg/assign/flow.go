package assign

import (
	"context"
	"math"
	"slices"
)

// blocked is the cost of a shift that cannot be made, and the price of a broker that cannot be reached.
const blocked = math.MaxInt32

// flowNetwork is a set of units, such as replicas, that lie on brokers. It begins with every unit in a cheapest place.
type flowNetwork interface {
	// cost is the least change in the number of moves by which a unit can go from one broker to the other:
	// -1, 0, 1 or blocked.
	cost(from, to node) int
	// shift sends a unit at that cost, and updates the brokers' loads.
	shift(from, to node, cost int)
}

// level gives load its least sum of squares, at the least cost. It is a min-cost flow on the brokers alone.
//
// Prices are costs of cheapest paths, and an arc is tight if it costs the difference of its ends' prices. Shifts
// along tight arcs keep every unit in a cheapest place at those prices, so one pricing serves many paths. The
// result is optimal once no path leads to a broker that has two fewer, or one fewer at a negative cost.
func level(ctx context.Context, network flowNetwork, load []int64) error {
	f := &flow{
		flowNetwork: network,
		load:        load,
		prices:      slices.Repeat([]int{blocked}, len(load)),
		parents:     make([]node, len(load)),
	}
	for improved := true; improved; {
		improved = false
		for height := slices.Max(load); height > slices.Min(load); height = f.nextBelow(height) {
			if f.lower(ctx, height) {
				improved = true
			}
		}
	}
	return ctx.Err()
}

// flow is the state of [level].
type flow struct {
	flowNetwork
	load   []int64
	prices []int // by broker

	// These are reused by each search.
	parents      []node // by broker: the one before it on the path
	queue, goals []node
}

// nextBelow returns the highest load below that height, or 0.
func (f *flow) nextBelow(height int64) (next int64) {
	for _, load := range f.load {
		if load < height {
			next = max(next, load)
		}
	}
	return next
}

// lower takes a unit off every broker of that height that can pass one on. It keeps old prices while they
// yield paths, and gives up only when new ones yield none.
func (f *flow) lower(ctx context.Context, height int64) (improved bool) {
	for justPriced := false; ctx.Err() == nil && slices.Contains(f.load, height); {
		switch {
		case f.push(height):
			improved = true
			justPriced = false
		case justPriced:
			return improved
		default:
			f.reprice(height)
			justPriced = true
		}
	}
	return improved
}

// reprice is Bellman-Ford from all brokers of that height.
func (f *flow) reprice(height int64) {
	queued := make([]bool, len(f.load))
	f.queue = f.queue[:0]
	for b, load := range f.load {
		f.prices[b] = blocked
		if load == height {
			f.prices[b] = 0
			queued[b] = true
			f.queue = append(f.queue, node(b))
		}
	}
	for i := 0; i < len(f.queue); i++ {
		from := f.queue[i]
		queued[from] = false
		for to := range node(len(f.load)) {
			if f.prices[from]-1 >= f.prices[to] {
				continue
			}
			if cost := f.cost(from, to); cost != blocked && f.prices[from]+cost < f.prices[to] {
				f.prices[to] = f.prices[from] + cost
				if !queued[to] {
					queued[to] = true
					f.queue = append(f.queue, to)
				}
			}
		}
	}
}

func (f *flow) tight(from, to node) bool {
	gap := f.prices[to] - f.prices[from]
	return gap >= -1 && gap <= 1 && f.cost(from, to) == gap
}

// A parent is source for the first broker of a path, and unseen for one that the search has not reached.
const source, unseen node = -1, -2

// push shifts one unit along a tight path with the fewest arcs. Such a path has no short cut, and so each of its
// arcs is still there when those before it have been taken.
func (f *flow) push(height int64) bool {
	mustSaveMoves := f.findGoals(height)
	if len(f.goals) == 0 {
		return false
	}
	f.queue = f.queue[:0]
	for b := range f.parents {
		f.parents[b] = unseen
	}
	for b := range node(len(f.load)) {
		isSource := f.load[b] == height && f.prices[b] != blocked && (!mustSaveMoves || f.prices[b] >= 0)
		if isSource && f.visit(b, source) {
			return true
		}
	}
	for i := 0; i < len(f.queue); i++ {
		for to := range node(len(f.load)) {
			if f.parents[to] == unseen && f.tight(f.queue[i], to) && f.visit(to, f.queue[i]) {
				return true
			}
		}
	}
	return false
}

// findGoals lists the lightest brokers in reach that are below that height. If they are only one below, a shift
// leaves the balance as it is, so it lists those to which a path saves moves, and reports that.
func (f *flow) findGoals(height int64) (mustSaveMoves bool) {
	floor := height - 1
	for b, load := range f.load {
		if f.prices[b] != blocked {
			floor = min(floor, load)
		}
	}
	f.goals = f.goals[:0]
	mustSaveMoves = floor == height-1
	for b, load := range f.load {
		if load == floor && f.prices[b] != blocked && (!mustSaveMoves || f.prices[b] < 0) {
			f.goals = append(f.goals, node(b))
		}
	}
	return mustSaveMoves
}

// visit queues b. If a goal is one tight arc from b, it shifts a unit along the whole path and reports true.
func (f *flow) visit(b, parent node) bool {
	f.parents[b] = parent
	f.queue = append(f.queue, b)
	for _, goal := range f.goals {
		if f.tight(b, goal) {
			f.shiftAlong(b, goal)
			return true
		}
	}
	return false
}

// shiftAlong takes each arc of the path that ends with this one, beginning at the source.
func (f *flow) shiftAlong(from, to node) {
	if f.parents[from] != source {
		f.shiftAlong(f.parents[from], from)
	}
	f.shift(from, to, f.prices[to]-f.prices[from])
}
