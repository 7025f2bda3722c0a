package apply

import (
	"context"
	"fmt"
	"strconv"

	"github.com/kgo-cli/kgo/internal/ops/declared"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// factorChange is a topic that is to get another replication factor, or is on its way there.
type factorChange struct {
	change   *Change // nil if the topic has its factor
	from, to int
	// begun has the partitions that an earlier run set moving, and waiting those that are still to be planned.
	begun   rollout.Plan
	waiting []assign.Placement
}

func (f factorChange) grows() bool { return f.change != nil && f.to > f.from }

func newMoves() rollout.Plan { return rollout.Plan{Replicas: map[client.TopicPartition][]int32{}} }

func (p *Plan) compareFactor(topic declared.Topic, current admin.Topic) factorChange {
	f := factorChange{to: int(topic.ReplicationFactor), begun: newMoves()}
	if f.to == 0 {
		return f
	}
	isMoving := false
	for _, partition := range current.Partitions {
		target := snapshot.Without(partition.Replicas, partition.Removing)
		moves := len(partition.Adding)+len(partition.Removing) > 0
		isMoving = isMoving || moves
		id := client.TopicPartition{Topic: topic.Name, Partition: partition.ID}
		switch {
		case len(target) == f.to && partition.ReplicationFactor() == f.to:
			continue
		case len(target) == f.to:
			f.begun.Replicas[id] = target
		case moves:
			p.refusef(topic.At, "%v is being reassigned to %d replicas; wait for that, or cancel it", id, len(target))
			return factorChange{}
		default:
			f.waiting = append(f.waiting,
				assign.Placement{Topic: topic.Name, Partition: partition.ID, Replicas: target, Factor: f.to})
		}
		f.from = partition.ReplicationFactor()
	}
	if f.from == 0 {
		if !isMoving {
			p.findLeftThrottles(topic, current)
		}
		return f
	}
	f.change = &Change{
		Action: Update, Kind: Topic, Name: topic.Name, At: topic.At,
		Field: "replication_factor", From: new(strconv.Itoa(f.from)), To: new(strconv.Itoa(f.to)),
	}
	if f.to < f.from {
		f.change.Risk = "may lose data: fewer brokers have to fail for that"
	}
	return f
}

// findLeftThrottles finds the lists of a run that ended before its moves did. A * is more likely there for good.
func (p *Plan) findLeftThrottles(topic declared.Topic, current admin.Topic) {
	isLeft := false
	for key, config := range ownSettings(current) {
		if _, isDeclared := topic.Configs[key]; isThrottle(key) && (isDeclared || config.Value == "*") {
			return
		}
		isLeft = isLeft || isThrottle(key)
	}
	if !isLeft || p.options.Throttle < 0 {
		return
	}
	settled := newMoves()
	for _, partition := range current.Partitions {
		settled.Replicas[client.TopicPartition{Topic: topic.Name, Partition: partition.ID}] = partition.Replicas
	}
	add(p, &p.throttles, settled, &Change{
		Action: CleanUp, Kind: Topic, Name: topic.Name, Detail: "the throttle of a move that has ended", At: topic.At,
	})
}

// planMoves plans all topics at once, so that their new replicas spread over the brokers together.
func (p *Plan) planMoves(ctx context.Context, a *admin.Admin, topics []factorChange) error {
	if len(topics) == 0 {
		return nil
	}
	cluster, err := a.DescribeCluster(ctx)
	if err != nil {
		return err
	}
	var request assign.Rebalance
	for _, broker := range cluster.Brokers {
		request.Brokers = append(request.Brokers, assign.Broker{ID: broker.ID, Rack: broker.Rack})
	}
	for _, topic := range topics {
		if err := topic.check(cluster.BrokerIDs()); err != nil {
			p.refusef(topic.change.At, "topic %q cannot get %d replicas: %w", topic.change.Name, topic.to, err)
		}
		request.Partitions = append(request.Partitions, topic.waiting...)
	}
	if len(p.refusals) > 0 {
		return nil
	}
	planned, err := request.ByCountContext(ctx)
	if err != nil {
		return fmt.Errorf("planning the new replicas: %w", err)
	}
	targets := map[client.TopicPartition][]int32{}
	for _, placement := range planned.Partitions {
		targets[client.TopicPartition{Topic: placement.Topic, Partition: placement.Partition}] = placement.Replicas
	}

	for _, topic := range topics {
		moves := topic.begun
		underWay := len(moves.Replicas)
		copies := 0
		for _, placement := range topic.waiting {
			id := client.TopicPartition{Topic: placement.Topic, Partition: placement.Partition}
			moves.Replicas[id] = targets[id]
			copies += len(snapshot.Without(targets[id], placement.Replicas))
		}
		topic.change.Detail = fmt.Sprint("replicas to copy: ", copies)
		if underWay > 0 {
			topic.change.Detail += fmt.Sprint(", partitions under way: ", underWay)
		}
		add(p, &p.factors, moves, topic.change)
	}
	return nil
}

// check keeps the planner from draining a broker that is only down.
func (f factorChange) check(live []int32) error {
	if f.to > len(live) {
		return fmt.Errorf("the cluster has %d live brokers", len(live))
	}
	for _, placement := range f.waiting {
		if down := snapshot.Without(placement.Replicas, live); len(down) > 0 {
			return fmt.Errorf("broker %d has some of its replicas, and is down", down[0])
		}
	}
	return nil
}
