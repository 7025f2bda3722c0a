package assign

import "slices"

// rackMatching is a maximum matching of partitions to members in their racks. It searches among racks and sets of
// racks, which are few, and not among members and partitions.
type rackMatching struct {
	takers   []*taker
	byMember map[int]*taker
	racks    []rackTakers
	// extras is how many more members may exceed their quota by one. They are held back until quotas are filled.
	extras, extrasHeldBack int
}

// taker is a member that subscribes to the pool.
type taker struct {
	member, rack int
	quota, count int
	mayExceed    bool
}

// rackSet is the racks in which some partitions are local.
type rackSet struct {
	racks  []int
	demand int // how many partitions their members lack
}

type rackItem struct {
	partition
	local *rackSet
	owner *taker // before the rebalance, or nil
	taker *taker // nil until it is placed
}

func (i *rackItem) ownerIsLocal() bool {
	return i.owner != nil && slices.Contains(i.local.racks, i.owner.rack)
}

type rackTakers struct {
	open []*taker // those that may have room, in turn
	// The rack's partitions are moving if they go to a new member, and staying if they are with their old owner.
	moving, staying itemsByRackSet
	full            bool // no chain of moves makes room here
}

// itemsByRackSet is a stack of partitions for each set of racks, in a fixed order.
type itemsByRackSet struct {
	sets   []*rackSet
	stacks map[*rackSet][]*rackItem
}

func (s *itemsByRackSet) push(item *rackItem) {
	if s.stacks == nil {
		s.stacks = map[*rackSet][]*rackItem{}
	}
	if _, known := s.stacks[item.local]; !known {
		s.sets = append(s.sets, item.local)
	}
	s.stacks[item.local] = append(s.stacks[item.local], item)
}

func (s *itemsByRackSet) pop(set *rackSet) *rackItem {
	stack := s.stacks[set]
	s.stacks[set] = stack[:len(stack)-1]
	return stack[len(stack)-1]
}

func (m *rackMatching) hasRoom(t *taker) bool {
	return t.count < t.quota || t.count == t.quota && t.mayExceed && m.extras > 0
}

func (m *rackMatching) allowExtras() {
	m.extras = m.extrasHeldBack
	m.reopen()
}

func (m *rackMatching) reopen() {
	for i := range m.racks {
		m.racks[i].open = nil
		m.racks[i].full = false
	}
	for _, t := range m.takers {
		m.racks[t.rack].open = append(m.racks[t.rack].open, t)
	}
}

// nextWithRoom is nil if no member of the rack has room. Members take turns, which spreads each topic among them.
func (m *rackMatching) nextWithRoom(rack *rackTakers) *taker {
	for len(rack.open) > 0 {
		t := rack.open[0]
		rack.open = rack.open[1:]
		if m.hasRoom(t) {
			rack.open = append(rack.open, t)
			return t
		}
	}
	return nil
}

func (m *rackMatching) give(item *rackItem, t *taker) {
	m.countOneMore(t)
	m.place(item, t)
}

func (m *rackMatching) countOneMore(t *taker) {
	t.count++
	if t.count > t.quota {
		m.extras--
	}
}

func (m *rackMatching) place(item *rackItem, t *taker) {
	item.taker = t
	if t == item.owner {
		m.racks[t.rack].staying.push(item)
	} else {
		m.racks[t.rack].moving.push(item)
	}
}

func (m *rackMatching) keepLocal(items []*rackItem) {
	for _, item := range items {
		if item.taker == nil && item.ownerIsLocal() && m.hasRoom(item.owner) {
			m.give(item, item.owner)
		}
	}
}

// matchAll begins with the partitions that have no owner, since placing them costs no move.
func (m *rackMatching) matchAll(items []*rackItem) {
	for _, owned := range []bool{false, true} {
		for _, item := range items {
			if item.taker != nil || (item.owner != nil) != owned {
				continue
			}
			placed := m.match(item, false)
			if !placed {
				m.match(item, true)
			}
		}
	}
}
