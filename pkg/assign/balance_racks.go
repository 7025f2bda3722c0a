package assign

import (
	"cmp"
	"slices"
)

// alignRacks deals a balanced pool again, so that the most partitions go to a member in one of their racks. The
// balance stays as it is: each member gets its quota, and those that may get one more are as many as before.
func (b *balancer) alignRacks(pool *pool, racks *memberRacks, sizes map[string]int32) {
	members := b.subscribers(pool.topicSet, 0, pool.subscribers)
	if !racks.worthHeeding(members, pool.topics, sizes) {
		return
	}
	m := b.newRackMatching(pool, members, racks)
	items := b.rackItems(pool, m, racks, sizes)

	m.keepLocal(items)
	m.matchAll(items)
	m.allowExtras()
	m.keepLocal(items)
	m.matchAll(items)
	m.dealRemote(items)

	for _, member := range members {
		b.load[member] -= len(pool.held[member])
	}
	clear(pool.held)
	for _, item := range items {
		pool.held[item.taker.member] = append(pool.held[item.taker.member], item.partition)
		b.load[item.taker.member]++
	}
}

// newRackMatching reads the quotas off the balanced pool. There, no member holds any of it and has two partitions
// more than another subscriber, so those that are one above the least load can trade places with those at it.
func (b *balancer) newRackMatching(pool *pool, members []int, racks *memberRacks) *rackMatching {
	least := b.load[slices.MinFunc(members, func(x, y int) int { return b.load[x] - b.load[y] })]
	m := &rackMatching{byMember: map[int]*taker{}, racks: make([]rackTakers, len(racks.numbers))}
	for _, member := range members {
		t := &taker{member: member, rack: racks.ofMember[member], quota: len(pool.held[member])}
		t.mayExceed = b.load[member] == least || t.quota > 0
		if b.load[member] > least && t.quota > 0 {
			t.quota--
			m.extrasHeldBack++
		}
		m.takers = append(m.takers, t)
		m.byMember[member] = t
	}
	m.reopen()
	return m
}

// rackItems lists the pool's partitions. Of those that a member owns, it keeps the first and gives up the last.
func (b *balancer) rackItems(pool *pool, m *rackMatching, racks *memberRacks, sizes map[string]int32) []*rackItem {
	var items []*rackItem
	rackSets := map[string]*rackSet{}
	ownedLocal := map[*taker]int{}
	for _, topic := range pool.topics {
		for id := range sizes[topic] {
			p := partition{topic: topic, id: id}
			local := racks.localTo(p)
			key := keyOf(local)
			if rackSets[key] == nil {
				rackSets[key] = &rackSet{racks: local}
			}
			item := &rackItem{partition: p, local: rackSets[key], owner: m.byMember[b.ownerOf(p, pool.topicSet)]}
			if item.ownerIsLocal() {
				ownedLocal[item.owner]++
			}
			items = append(items, item)
		}
	}

	lacking := make([]int, len(m.racks))
	for _, t := range m.takers {
		lacking[t.rack] += max(t.quota-ownedLocal[t], 0)
	}
	for _, set := range rackSets {
		for _, rack := range set.racks {
			set.demand += lacking[rack]
		}
	}
	slices.SortFunc(items, func(x, y *rackItem) int {
		return cmp.Or(cmp.Compare(x.local.demand, y.local.demand), compareByNumber(x.partition, y.partition))
	})
	return items
}

// dealRemote places what no member with room has in its rack: with its last owner if it can, and else with anyone.
func (m *rackMatching) dealRemote(items []*rackItem) {
	for _, item := range items {
		if item.taker == nil && item.owner != nil && m.hasRoom(item.owner) {
			m.give(item, item.owner)
		}
	}
	takers := m.takers
	for _, item := range items {
		if item.taker != nil {
			continue
		}
		for !m.hasRoom(takers[0]) {
			takers = takers[1:]
		}
		m.give(item, takers[0])
	}
}
