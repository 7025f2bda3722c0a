package assign

import (
	"cmp"
	"context"
	"fmt"
	"slices"
)

// Broker is a place for replicas. Either all brokers of a plan have a rack, or none.
type Broker struct {
	ID   int32
	Rack string
}

// Placement is where one partition's replicas are.
type Placement struct {
	Topic     string
	Partition int32
	// Replicas has the preferred leader first. It is empty for a partition that is yet to be created.
	Replicas []int32
	// Factor is the number of replicas that a plan gives it. At 0 it keeps as many as it has.
	Factor int
	// Bytes is the size of one replica.
	Bytes int64
}

// Rebalance is a cluster to plan for, of up to 2,000 brokers. The order of its lists does not matter.
type Rebalance struct {
	// Brokers are those to use. Any other is drained.
	Brokers    []Broker
	Partitions []Placement
	// Pinned partitions stay where they are, and count toward their brokers' load.
	Pinned []Placement
	// Seed decides between plans that are equally good.
	Seed uint64
}

// Plan is a new assignment. A move is a replica on a broker that did not have it; a change of order copies nothing.
type Plan struct {
	// Partitions has all that were given, moved or not, sorted by topic and number.
	Partitions []Placement
	Moves      int
	MovedBytes int64
	// LeaderChanges counts the partitions whose preferred leader is new.
	LeaderChanges int
	// FullestBytes is the load of the fullest broker, and no assignment can bring that below BoundBytes.
	FullestBytes, BoundBytes int64
}

// ByCount returns the best plan by these aims, each of which yields to those before it:
//
//  1. Each partition is spread over racks as evenly as their sizes allow.
//  2. The brokers' replica counts have the least sum of squares: within 1 of each other, if that can be had.
//  3. There are the fewest moves.
//  4. Leaders are balanced in the same sense, with the fewest changes for the chosen replicas.
//
// Among such plans it looks for one that spreads each topic evenly.
func (r Rebalance) ByCount() (Plan, error) { return r.ByCountContext(context.Background()) }

// ByCountContext is [Rebalance.ByCount] that gives up when ctx ends. A large cluster takes seconds.
func (r Rebalance) ByCountContext(ctx context.Context) (Plan, error) {
	l, err := newLayout(ctx, r, func(Placement) int64 { return 1 })
	if err != nil {
		return Plan{}, err
	}
	network := newReplicaNetwork(l)
	if err := level(ctx, network, l.load); err != nil {
		return Plan{}, err
	}
	network.spreadTopics()
	return l.plan(ctx)
}

// ByBytes keeps aims 1 and 4 of [Rebalance.ByCount], and evens out bytes by moves and swaps until the brokers are
// within 1% of the mean or nothing helps. It is a heuristic: compare the plan's FullestBytes with its BoundBytes.
func (r Rebalance) ByBytes() (Plan, error) { return r.ByBytesContext(context.Background()) }

// ByBytesContext is [Rebalance.ByBytes] that gives up when ctx ends.
func (r Rebalance) ByBytesContext(ctx context.Context) (Plan, error) {
	l, err := newLayout(ctx, r, func(p Placement) int64 { return max(p.Bytes, 1) })
	if err != nil {
		return Plan{}, err
	}
	if err := l.levelBytes(ctx); err != nil {
		return Plan{}, err
	}
	return l.plan(ctx)
}

func (p Placement) plannedFactor() int { return cmp.Or(p.Factor, len(p.Replicas)) }

func (p Placement) check(brokers int) error {
	switch factor := p.plannedFactor(); {
	case factor < 1:
		return fmt.Errorf("%s-%d needs at least one replica", p.Topic, p.Partition)
	case factor > brokers:
		return fmt.Errorf("%s-%d needs %d replicas, which is more than the %d brokers given",
			p.Topic, p.Partition, factor, brokers)
	case p.Bytes < 0 || p.Bytes > 1<<50:
		return fmt.Errorf("%s-%d has an impossible size of %d bytes", p.Topic, p.Partition, p.Bytes)
	}
	for i, broker := range p.Replicas {
		if slices.Contains(p.Replicas[:i], broker) {
			return fmt.Errorf("%s-%d lists broker %d twice", p.Topic, p.Partition, broker)
		}
	}
	return nil
}
