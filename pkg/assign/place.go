package assign

import (
	"fmt"
	"slices"
)

// maxNewPartitions is a hundred times what a controller creates in one request.
const maxNewPartitions = 1_000_000

// NewPartitions are Count partitions of a topic, numbered from First, that are to have Factor replicas each.
type NewPartitions struct {
	Topic        string
	First, Count int32
	Factor       int
}

func (n NewPartitions) check(brokers int) error {
	if n.Count < 1 || n.First < 0 || int64(n.First)+int64(n.Count) > maxNewPartitions {
		return fmt.Errorf("there must be at least one new partition, and at most %d in all", maxNewPartitions)
	}
	return Placement{Topic: n.Topic, Partition: n.First, Factor: n.Factor}.check(brokers)
}

// Balanced places the partitions so that the cluster, with what it holds already, is as even as they can make it,
// by the aims of [Rebalance.ByCount]. The result has only the new partitions.
func (n NewPartitions) Balanced(brokers []Broker, existing []Placement, seed uint64) (Replicas, error) {
	if err := n.check(len(brokers)); err != nil {
		return nil, err
	}
	request := Rebalance{Brokers: brokers, Pinned: existing, Seed: seed}
	for i := range n.Count {
		p := Placement{Topic: n.Topic, Partition: n.First + i, Factor: n.Factor}
		request.Partitions = append(request.Partitions, p)
	}
	plan, err := request.ByCount()
	replicas := Replicas{}
	for _, p := range plan.Partitions {
		replicas[p.Partition] = p.Replicas
	}
	return replicas, err
}

// Classic places the partitions as Kafka did before KRaft, whatever the cluster holds. Leaders go round the brokers
// from startIndex, one rack after another. Followers come replicaShift further on, and one more with each round.
// The result has only the new partitions.
func (n NewPartitions) Classic(brokers []Broker, startIndex, replicaShift int) (Replicas, error) {
	r, err := newRacks(brokers)
	if err != nil {
		return nil, err
	}
	if err := n.check(len(brokers)); err != nil {
		return nil, err
	}
	if startIndex < 0 || replicaShift < 0 {
		return nil, fmt.Errorf("the start index %d and the replica shift %d must be 0 or more",
			startIndex, replicaShift)
	}

	ring := r.alternating()
	replicas := Replicas{}
	for partition := n.First; partition < n.First+n.Count; partition++ {
		if partition > 0 && int(partition)%len(ring) == 0 {
			replicaShift++
		}
		first := (int(partition) + startIndex) % len(ring)
		set := []node{ring[first]}
		racksUsed := 1
		for step := replicaShift * len(r.sizes); len(set) < n.Factor; step++ {
			b := ring[(first+1+step%(len(ring)-1))%len(ring)]
			if r.within(r.rackOf[b], set) == 0 {
				set = append(set, b)
				racksUsed++
			} else if racksUsed == len(r.sizes) && !slices.Contains(set, b) {
				set = append(set, b)
			}
		}
		for _, b := range set {
			replicas[partition] = append(replicas[partition], r.brokers[b].ID)
		}
	}
	return replicas, nil
}

// alternating lists each rack's first broker, then each rack's second, and so on.
func (r *racks) alternating() []node {
	ring := make([]node, len(r.brokers))
	turns := make([]int, len(r.brokers))
	seen := make([]int, len(r.sizes))
	for b, rack := range r.rackOf {
		ring[b] = node(b)
		turns[b] = seen[rack]*len(r.sizes) + rack
		seen[rack]++
	}
	slices.SortFunc(ring, func(a, b node) int { return turns[a] - turns[b] })
	return ring
}
