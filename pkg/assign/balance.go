package assign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// pool is the partitions of all topics that have the same subscribers. For balance they are interchangeable.
type pool struct {
	members []int
	held    map[int][]partition // by member; those that it owned before come first
	unowned []partition
}

type balancer struct {
	pools   [][]*pool // by member
	load    []int
	settled []bool // no chain of moves from this member can improve the balance
}

// balance keeps what members own, deals out the rest, and then shifts partitions from the busiest members.
func balance(group Group) dealing {
	members := len(group.Members)
	b := balancer{make([][]*pool, members), make([]int, members), make([]bool, members)}
	pools := b.gather(group)
	for _, pool := range pools {
		for _, p := range pool.unowned {
			b.add(pool, slices.MinFunc(pool.members, b.byLoad), p)
		}
	}
	for busiest := b.busiest(); busiest >= 0; busiest = b.busiest() {
		b.relieve(busiest)
	}

	shares := dealing{}
	for _, pool := range pools {
		for member, partitions := range pool.held {
			for _, p := range partitions {
				shares.give(group.Members[member], p)
			}
		}
	}
	return shares
}

// gather returns the pools, those with the fewest takers first.
func (b *balancer) gather(group Group) (pools []*pool) {
	subscribers, owners, byMembers := group.subscribers(), claims(group.Members), map[string]*pool{}
	for _, topic := range slices.Sorted(maps.Keys(subscribers)) {
		key := fmt.Sprint(subscribers[topic])
		if byMembers[key] == nil {
			byMembers[key] = &pool{members: subscribers[topic], held: map[int][]partition{}}
			pools = append(pools, byMembers[key])
		}
		pool := byMembers[key]
		for id := range group.Topics[topic] {
			owner, owned := owners[partition{topic, id}]
			if _, wanted := slices.BinarySearch(pool.members, owner); owned && wanted {
				b.add(pool, owner, partition{topic, id})
			} else {
				pool.unowned = append(pool.unowned, partition{topic, id})
			}
		}
	}
	for _, pool := range pools {
		for _, member := range pool.members {
			b.pools[member] = append(b.pools[member], pool)
			// What a member gives up is then spread over its topics.
			slices.SortStableFunc(pool.held[member], func(x, y partition) int { return cmp.Compare(x.id, y.id) })
		}
	}
	slices.SortStableFunc(pools, func(x, y *pool) int { return cmp.Compare(len(x.members), len(y.members)) })
	return pools
}

func (b *balancer) byLoad(x, y int) int { return b.load[x] - b.load[y] }

func (b *balancer) add(pool *pool, member int, p partition) {
	pool.held[member] = append(pool.held[member], p)
	b.load[member]++
}

// busiest is -1 once all members are settled.
func (b *balancer) busiest() int {
	busiest := -1
	for member, load := range b.load {
		if !b.settled[member] && (busiest < 0 || load > b.load[busiest]) {
			busiest = member
		}
	}
	return busiest
}

// relieve passes one partition along the shortest chain to the idlest member that a chain can reach. If that
// would not help, none of the members reached can ever be helped, and they are settled.
func (b *balancer) relieve(busiest int) {
	type hop struct {
		from int
		via  *pool
	}
	reached, hops, crossed := []int{busiest}, make([]hop, len(b.load)), map[*pool]bool{}
	for next := 0; next < len(reached); next++ {
		from := reached[next]
		for _, pool := range b.pools[from] {
			if crossed[pool] || len(pool.held[from]) == 0 {
				continue
			}
			crossed[pool] = true
			for _, to := range pool.members {
				if to != busiest && hops[to].via == nil && !b.settled[to] {
					reached, hops[to] = append(reached, to), hop{from, pool}
				}
			}
		}
	}

	to := slices.MinFunc(reached, b.byLoad)
	if b.load[busiest]-b.load[to] < 2 {
		for _, member := range reached {
			b.settled[member] = true
		}
		return
	}
	for ; to != busiest; to = hops[to].from {
		from, pool := hops[to].from, hops[to].via
		last := len(pool.held[from]) - 1
		b.add(pool, to, pool.held[from][last])
		pool.held[from] = pool.held[from][:last]
		b.load[from]--
	}
}
