package assign

import (
	"container/heap"
	"slices"
)

// hop is one move of a chain: a member gives up a partition of a pool.
type hop struct {
	from     int
	pool     *pool
	previous int // the index of the hop that gives from a partition in return, or -1
}

// relieveBusiest takes partitions from the busiest member, one at a time, for as long as that improves the balance.
// A member that was given a partition never has to give one up, so its place in the queue is left as it was.
func (b *balancer) relieveBusiest() {
	var busiest memberQueue
	for member, load := range b.load {
		busiest = append(busiest, queuedMember{key: -load, member: member})
	}
	heap.Init(&busiest)
	for len(busiest) > 0 {
		member := busiest[0].member
		if !b.settled[b.ofMember[member]] && b.relieve(member) {
			busiest.replaceFirst(queuedMember{key: -b.load[member], member: member})
		} else {
			heap.Pop(&busiest)
		}
	}
}

// relieve passes one partition along the shortest chain to the idlest member that a chain can reach. If that
// would not help, none of the members reached can ever be helped, and they are settled.
func (b *balancer) relieve(busiest int) (moved bool) {
	to, last := b.findIdlest(busiest)
	if to == nobody {
		for _, hop := range b.chain {
			for _, subscription := range hop.pool.subscriptions {
				b.settled[subscription] = true
			}
		}
		return false
	}
	receiver := to
	for at := last; at >= 0; at = b.chain[at].previous {
		hop := b.chain[at]
		p := b.takeLast(hop.pool, hop.from)
		b.add(hop.pool, receiver, p)
		receiver = hop.from
	}
	b.requeueIdlest(to)
	return true
}

// findIdlest searches breadth first for a member with at least two partitions fewer, and returns it with the last hop
// to it. It visits pools and subscriptions, so its time does not grow with the number of members.
func (b *balancer) findIdlest(busiest int) (member, last int) {
	b.searches++
	b.chain = b.chain[:0]
	for _, pool := range b.pools[b.ofMember[busiest]] {
		if len(pool.held[busiest]) > 0 {
			pool.lastSearch = b.searches
			b.chain = append(b.chain, hop{from: busiest, pool: pool, previous: -1})
		}
	}

	best := queuedMember{key: b.load[busiest] - 1, member: nobody}
	last = -1
	for at := 0; at < len(b.chain); at++ {
		known := len(b.chain)
		for _, subscription := range b.chain[at].pool.subscriptions {
			if b.lastSearch[subscription] == b.searches || b.settled[subscription] {
				continue
			}
			b.lastSearch[subscription] = b.searches
			if idlest := b.idlest[subscription][0]; idlest.key < best.key || last == at && idlest.before(best) {
				best = idlest
				last = at
			}
			b.addHops(subscription, at)
		}
		b.keepFirstHops(known)
	}
	return best.member, last
}

// addHops adds a hop into each pool that the search has not reached, and that a member of the subscription holds.
func (b *balancer) addHops(subscription, previous int) {
	for _, pool := range b.pools[subscription] {
		if pool.lastSearch == b.searches {
			continue
		}
		if holder := pool.firstHolder(subscription); holder != nobody {
			b.chain = append(b.chain, hop{from: holder, pool: pool, previous: previous})
		}
	}
}

// keepFirstHops leaves, of the hops from that index on, the one from the first member into each pool.
func (b *balancer) keepFirstHops(start int) {
	added := b.chain[start:]
	slices.SortStableFunc(added, func(x, y hop) int { return x.from - y.from })
	b.chain = b.chain[:start]
	for _, hop := range added {
		if hop.pool.lastSearch != b.searches {
			hop.pool.lastSearch = b.searches
			b.chain = append(b.chain, hop)
		}
	}
}
