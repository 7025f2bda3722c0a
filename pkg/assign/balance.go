package assign

import (
	"cmp"
	"container/heap"
	"slices"
)

// pool is the partitions of a topicSet. For balance they are interchangeable.
type pool struct {
	*topicSet
	held    map[int][]partition // by member; those that it owned before come first
	unowned []partition
	// holders has, by subscription, the members that hold any of the pool, and some that have given all away.
	holders    map[int]*memberQueue
	lastSearch int // the last search that reached it
}

// balancer is the sticky assignors' work in progress.
type balancer struct {
	*subscriptions
	owners map[partition]int
	load   []int // by member

	// These are by subscription.
	pools      [][]*pool
	idlest     []memberQueue // by load; one that gave a partition up is never given one, so its key is left as it was
	settled    []bool        // no chain of moves from these members can improve the balance
	lastSearch []int         // the last search that reached them

	searches int   // how many have begun, which numbers them
	chain    []hop // reused by each search
}

// balance keeps what members own, deals out the rest, and then shifts partitions from the busiest members.
func balance(group Group) assignment {
	b := newBalancer(group)
	pools := b.keepOwned(group)
	b.queueByLoad()
	for _, pool := range pools {
		b.dealUnowned(pool)
	}
	b.relieveBusiest()

	racks := newMemberRacks(group)
	shares := assignment{}
	for _, pool := range pools {
		if racks.known() {
			b.alignRacks(pool, racks, group.Topics)
		}
		for member, partitions := range pool.held {
			for _, p := range partitions {
				shares.give(group.Members[member], p)
			}
		}
	}
	return shares
}

func newBalancer(group Group) *balancer {
	wanted := newSubscriptions(group)
	count := len(wanted.members)
	return &balancer{
		subscriptions: wanted,
		owners:        claims(group.Members),
		load:          make([]int, len(group.Members)),
		pools:         make([][]*pool, count),
		idlest:        make([]memberQueue, count),
		settled:       make([]bool, count),
		lastSearch:    make([]int, count),
	}
}

// keepOwned returns the pools, those with the fewest subscribers first.
func (b *balancer) keepOwned(group Group) (pools []*pool) {
	for _, set := range b.sets {
		pool := &pool{topicSet: set, held: map[int][]partition{}, holders: map[int]*memberQueue{}}
		pools = append(pools, pool)
		for _, subscription := range set.subscriptions {
			b.pools[subscription] = append(b.pools[subscription], pool)
		}
		for _, topic := range set.topics {
			for id := range group.Topics[topic] {
				p := partition{topic: topic, id: id}
				if owner := b.ownerOf(p, set); owner != nobody {
					b.add(pool, owner, p)
				} else {
					pool.unowned = append(pool.unowned, p)
				}
			}
		}
		for _, held := range pool.held { // What a member gives up is then spread over its topics.
			slices.SortFunc(held, compareByNumber)
		}
	}
	slices.SortStableFunc(pools, func(x, y *pool) int { return cmp.Compare(x.subscribers, y.subscribers) })
	return pools
}

func compareByNumber(x, y partition) int {
	return cmp.Or(cmp.Compare(x.id, y.id), cmp.Compare(x.topic, y.topic))
}

// ownerOf is nobody unless the last owner still wants the partition.
func (b *balancer) ownerOf(p partition, set *topicSet) int {
	if owner, owned := b.owners[p]; owned && owner != nobody && b.wants(owner, set) {
		return owner
	}
	return nobody
}

func (b *balancer) queueByLoad() {
	for member, subscription := range b.ofMember {
		heap.Push(&b.idlest[subscription], queuedMember{key: b.load[member], member: member})
	}
}

// dealUnowned gives each partition to the idlest subscriber.
func (b *balancer) dealUnowned(pool *pool) {
	var idlest memberQueue // of each subscription
	for _, subscription := range pool.subscriptions {
		idlest = append(idlest, b.idlest[subscription][0])
	}
	heap.Init(&idlest)
	for _, p := range pool.unowned {
		member := idlest[0].member
		b.add(pool, member, p)
		b.requeueIdlest(member)
		idlest.replaceFirst(b.idlest[b.ofMember[member]][0])
	}
}

// requeueIdlest restores the queue's order after a member's load has grown. The member must be first in its queue.
func (b *balancer) requeueIdlest(member int) {
	b.idlest[b.ofMember[member]].replaceFirst(queuedMember{key: b.load[member], member: member})
}

func (b *balancer) add(pool *pool, member int, p partition) {
	if len(pool.held[member]) == 0 {
		subscription := b.ofMember[member]
		if pool.holders[subscription] == nil {
			pool.holders[subscription] = new(memberQueue)
		}
		heap.Push(pool.holders[subscription], queuedMember{member: member})
	}
	pool.held[member] = append(pool.held[member], p)
	b.load[member]++
}

func (b *balancer) takeLast(pool *pool, member int) partition {
	held := pool.held[member]
	pool.held[member] = held[:len(held)-1]
	b.load[member]--
	return held[len(held)-1]
}

// firstHolder returns the first member with that subscription that holds any of the pool, or nobody.
func (p *pool) firstHolder(subscription int) int {
	holders := p.holders[subscription]
	for holders != nil && holders.Len() > 0 {
		if member := (*holders)[0].member; len(p.held[member]) > 0 {
			return member
		}
		heap.Pop(holders)
	}
	return nobody
}
