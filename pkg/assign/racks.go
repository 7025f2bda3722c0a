package assign

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// maxBrokers bounds the planner's tables, which grow with its square.
const maxBrokers = 2000

// ErrSomeWithoutRack refuses brokers of which only some have a rack.
var ErrSomeWithoutRack = errors.New("not all brokers have rack information")

// node is an index into racks.brokers.
type node = int16

// racks says which sets of brokers spread a partition as evenly as the racks' sizes allow.
type racks struct {
	brokers []Broker // by id
	index   map[int32]node
	rackOf  []int // racks are numbered in the order of their names
	sizes   []int // the number of brokers in each rack
	// With a factor of f, a rack has depth[f] replicas or one fewer, or all its brokers if it is smaller than that.
	depth []int
}

func newRacks(brokers []Broker) (*racks, error) {
	if len(brokers) == 0 || len(brokers) > maxBrokers {
		return nil, fmt.Errorf("there are %d brokers, but there must be 1 to %d", len(brokers), maxBrokers)
	}
	r := &racks{index: map[int32]node{}, depth: []int{0}}
	r.brokers = slices.SortedFunc(slices.Values(brokers), func(a, b Broker) int { return cmp.Compare(a.ID, b.ID) })
	var names []string
	for b, broker := range r.brokers {
		if _, repeated := r.index[broker.ID]; repeated {
			return nil, fmt.Errorf("broker %d is listed twice", broker.ID)
		}
		r.index[broker.ID] = node(b)
		names = append(names, broker.Rack)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > 1 && names[0] == "" {
		return nil, ErrSomeWithoutRack
	}

	r.sizes = make([]int, len(names))
	for _, broker := range r.brokers {
		rack, _ := slices.BinarySearch(names, broker.Rack)
		r.sizes[rack]++
		r.rackOf = append(r.rackOf, rack)
		r.depth = append(r.depth, r.sizes[rack])
	}
	slices.Sort(r.depth)
	return r, nil
}

// least and most bound a rack's replicas of a partition that has that factor.
func (r *racks) least(rack, factor int) int { return min(r.sizes[rack], r.depth[factor]-1) }
func (r *racks) most(rack, factor int) int  { return min(r.sizes[rack], r.depth[factor]) }

// within counts the brokers of set that are in the rack.
func (r *racks) within(rack int, set []node) (count int) {
	for _, b := range set {
		if r.rackOf[b] == rack {
			count++
		}
	}
	return count
}

// admits reports whether set, with one more broker of the rack, can still be completed to a valid one.
func (r *racks) admits(set []node, rack, factor int) bool {
	if held := r.within(rack, set); held < r.least(rack, factor) || held >= r.most(rack, factor) {
		return held < r.least(rack, factor)
	}
	owed := 0
	for other := 0; other < len(r.sizes) && r.depth[factor] > 1; other++ {
		owed += max(r.least(other, factor)-r.within(other, set), 0)
	}
	return len(set)+owed < factor
}

// allowsShift reports whether a valid set stays so if a replica goes from one rack to another.
func (r *racks) allowsShift(set []node, from, to int) bool {
	return from == to || r.within(to, set) < r.most(to, len(set)) && r.within(from, set) > r.least(from, len(set))
}
