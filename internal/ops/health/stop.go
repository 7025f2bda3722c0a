package health

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// Stop is some brokers or controllers that are to be down at the same time.
type Stop struct {
	Nodes []int32
	// AllowSingleReplica waives the partitions that have no second replica, which no waiting can make safe.
	AllowSingleReplica bool
}

// StopVerdict says whether a Stop leaves every partition writable with acks=all, and the quorum its majority.
type StopVerdict struct {
	Nodes   []int32 `json:"nodes"`
	CanStop bool    `json:"can_stop"`
	// Reasons is empty if CanStop is true.
	Reasons    []string        `json:"reasons"`
	Partitions []PartitionRisk `json:"partitions"`
	// Quorum is null unless one of the nodes is a voter.
	Quorum *QuorumRisk `json:"quorum"`
}

// PartitionRisk is a partition that a Stop would leave offline or under min.insync.replicas.
type PartitionRisk struct {
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	Problem   string  `json:"problem"`
	ISR       []int32 `json:"isr"`
	Remaining []int32 `json:"remaining_isr"`
	MinISR    int     `json:"min_insync_replicas"`
	Waived    bool    `json:"waived"`

	single bool
}

// CanStop counts only on brokers that answer: one that has just died stays in sync on paper for some seconds.
func CanStop(ctx context.Context, a *admin.Admin, stop Stop) (StopVerdict, error) {
	cluster, err := snapshot.Take(ctx, a, snapshot.Detail{Health: true})
	if err != nil {
		return StopVerdict{}, err
	}
	quorum, err := a.DescribeQuorum(ctx)
	if err != nil && !errors.Is(err, kafka.UnsupportedVersion) { // A cluster with ZooKeeper has no quorum of its own.
		return StopVerdict{}, fmt.Errorf("the controllers' quorum cannot be checked: %w", err)
	}
	if err := checkKnown(stop.Nodes, cluster, quorum); err != nil {
		return StopVerdict{}, err
	}

	v := StopVerdict{Nodes: stop.Nodes, Reasons: []string{}}
	v.Partitions, err = partitionRisks(ctx, a, cluster, stop)
	if err != nil {
		return StopVerdict{}, err
	}
	v.Quorum, err = quorumRisk(ctx, a, quorum, stop.Nodes)
	if err != nil {
		return StopVerdict{}, fmt.Errorf("the controllers' quorum cannot be checked: %w", err)
	}
	v.explain(cluster.TopicsHidden)
	v.CanStop = len(v.Reasons) == 0
	return v, nil
}

// checkKnown keeps a mistyped id from passing, as a node that holds nothing would.
func checkKnown(nodes []int32, cluster *snapshot.Snapshot, quorum admin.Quorum) error {
	var known []int32
	for _, broker := range cluster.Brokers {
		known = append(known, broker.ID)
	}
	for _, replica := range slices.Concat(quorum.Voters, quorum.Observers) {
		known = append(known, replica.ID)
	}
	if unknown := snapshot.Without(nodes, known); len(unknown) > 0 {
		slices.Sort(known)
		return fmt.Errorf("no broker or controller has the id %d; the cluster has %v", unknown[0], slices.Compact(known))
	}
	return nil
}

func partitionRisks(
	ctx context.Context, a *admin.Admin, cluster *snapshot.Snapshot, stop Stop,
) ([]PartitionRisk, error) {
	var touched []snapshot.Partition
	var topics []string
	for _, p := range cluster.Partitions {
		if p.Leader != nil && len(snapshot.Without(p.ISR, stop.Nodes)) < len(p.ISR) {
			touched = append(touched, p)
			topics = append(topics, p.Topic)
		}
	}
	minISR, failed := snapshot.MinISRs(ctx, a, topics)
	gone := slices.Concat(stop.Nodes, cluster.Unreachable())

	risks := []PartitionRisk{}
	for _, p := range touched {
		if err := failed[p.Topic]; errors.Is(err, kafka.UnknownTopicOrPartition) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("min.insync.replicas cannot be read: %w", err)
		}
		risk := PartitionRisk{
			Topic: p.Topic, Partition: p.Partition, Problem: snapshot.UnderMinISR, ISR: p.ISR,
			Remaining: snapshot.Without(p.ISR, gone), MinISR: minISR[p.Topic],
			single: len(p.Replicas)+len(p.Removing) == 1,
		}
		if len(risk.Remaining) == 0 {
			risk.Problem = snapshot.Offline
		} else if len(risk.Remaining) >= risk.MinISR {
			continue
		}
		risk.Waived = risk.single && stop.AllowSingleReplica
		risks = append(risks, risk)
	}
	return risks, nil
}

func (v *StopVerdict) explain(topicsHidden bool) {
	var offline, underMinISR, single []string
	for _, risk := range v.Partitions {
		name := fmt.Sprintf("%s-%d", risk.Topic, risk.Partition)
		switch {
		case risk.Waived:
		case risk.single:
			single = append(single, name)
		case risk.Problem == snapshot.Offline:
			offline = append(offline, name)
		default:
			underMinISR = append(underMinISR, name)
		}
	}
	v.addReason(offline, "would have no leader")
	v.addReason(underMinISR, "would fall under min.insync.replicas")
	v.addReason(single, "would have no leader, for want of a second replica; --allow-single-replica accepts that")
	if q := v.Quorum; q != nil && len(q.Remaining) < q.Majority {
		v.Reasons = append(v.Reasons, fmt.Sprintf(
			"the controllers' quorum would lose its majority: it needs %d of %d voters, and %d would be left and caught up",
			q.Majority, len(q.Voters), len(q.Remaining)))
	}
	if topicsHidden {
		v.Reasons = append(v.Reasons, snapshot.HiddenTopics)
	}
}

func (v *StopVerdict) addReason(partitions []string, fate string) {
	const named = 3
	if len(partitions) == 0 {
		return
	}
	names := strings.Join(partitions[:min(len(partitions), named)], ", ")
	if len(partitions) > named {
		names += fmt.Sprintf(" and %d more", len(partitions)-named)
	}
	v.Reasons = append(v.Reasons, names+" "+fate)
}
