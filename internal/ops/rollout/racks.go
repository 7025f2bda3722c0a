package rollout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Racks has brokers' racks by their ids. A broker without one has the empty name.
type Racks map[int32]string

// RacksOf takes the last rack that is given for a broker.
func RacksOf(brokers []assign.Broker) Racks {
	racks := Racks{}
	for _, broker := range brokers {
		racks[broker.ID] = cmp.Or(broker.Rack, racks[broker.ID])
	}
	return racks
}

func (r Racks) count(replicas []int32) int {
	var names []string
	for _, id := range replicas {
		if r[id] != "" && !slices.Contains(names, r[id]) {
			names = append(names, r[id])
		}
	}
	return len(names)
}

// RackLoss is a partition that a plan leaves in fewer racks than before.
type RackLoss struct {
	client.TopicPartition
	Before, After int
}

func (l RackLoss) String() string {
	return fmt.Sprintf("%v (%d to %d)", l.TopicPartition, l.Before, l.After)
}

func (r Racks) appendLoss(losses []RackLoss, tp client.TopicPartition, from, to []int32) []RackLoss {
	if loss := (RackLoss{TopicPartition: tp, Before: r.count(from), After: r.count(to)}); loss.After < loss.Before {
		return append(losses, loss)
	}
	return losses
}

// RackLosses are sorted.
func (s *Status) RackLosses() (losses []RackLoss) {
	for _, tp := range s.Partitions() {
		losses = s.racks.appendLoss(losses, tp, s.Origin(tp), s.Replicas[tp])
	}
	return losses
}

// RackLosses are in the order of the plan.
func (p Proposal) RackLosses(racks Racks) (losses []RackLoss) {
	current := make(map[client.TopicPartition][]int32, len(p.Current))
	for _, placement := range p.Current {
		current[partitionOf(placement)] = placement.Replicas
	}
	for _, placement := range p.Partitions {
		tp := partitionOf(placement)
		losses = racks.appendLoss(losses, tp, current[tp], placement.Replicas)
	}
	return losses
}
