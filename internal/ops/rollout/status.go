// Package rollout carries a reassignment plan out: throttles, batches, progress and the final elections.
package rollout

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Plan says where replicas are to be.
type Plan struct {
	Replicas map[client.TopicPartition][]int32
	// Dirs has only the replicas that may not be in just any log directory.
	Dirs map[admin.Replica]string
}

// Partitions are sorted.
func (p Plan) Partitions() []client.TopicPartition {
	return slices.SortedFunc(maps.Keys(p.Replicas), client.TopicPartition.Compare)
}

// Topics are sorted.
func (p Plan) Topics() (topics []string) {
	for _, tp := range p.Partitions() {
		topics = append(topics, tp.Topic)
	}
	return slices.Compact(topics)
}

// Status is how a cluster stands to a plan.
type Status struct {
	Plan
	Brokers []int32 // the live ones
	// Moving has all reassignments under way, the plan's or not.
	Moving map[client.TopicPartition]admin.Reassignment
	// Current has the partitions of the plan's topics. One that does not exist is absent.
	Current map[client.TopicPartition][]int32
	snapshot.Disks
}

// Look reads the status, but for the disks.
func Look(ctx context.Context, a *admin.Admin, plan Plan) (*Status, error) {
	cluster, err := a.DescribeCluster(ctx)
	if err != nil {
		return nil, err
	}
	moving, err := a.ListReassignments(ctx)
	if err != nil {
		return nil, err
	}
	s := &Status{Plan: plan, Brokers: cluster.BrokerIDs(), Moving: map[client.TopicPartition]admin.Reassignment{}, Current: map[client.TopicPartition][]int32{}}
	for _, move := range moving {
		s.Moving[move.TopicPartition] = move
	}
	for _, topic := range a.DescribeTopics(ctx, admin.TopicQuery{Names: plan.Topics(), WithoutConfigs: true}) {
		if topic.Err != nil && !errors.Is(topic.Err, kafka.UnknownTopicOrPartition) {
			return nil, topic.Err
		}
		for _, p := range topic.Partitions {
			s.Current[client.TopicPartition{Topic: topic.Name, Partition: p.ID}] = p.Replicas
		}
	}
	return s, nil
}

// IsMoving reports whether the partition is being reassigned, to whatever replicas.
func (s *Status) IsMoving(tp client.TopicPartition) bool { return s.Moving[tp].Replicas != nil }

// Done reports whether the partition is where the plan wants it.
func (s *Status) Done(tp client.TopicPartition) bool {
	return !s.IsMoving(tp) && slices.Equal(s.Current[tp], s.Replicas[tp])
}

// Begun reports whether the partition is on its way to where the plan wants it.
func (s *Status) Begun(tp client.TopicPartition) bool {
	return s.IsMoving(tp) && slices.Equal(without(s.Moving[tp].Replicas, s.Moving[tp].Removing), s.Replicas[tp])
}

// Origin is the partition's replicas before any reassignment that is under way.
func (s *Status) Origin(tp client.TopicPartition) []int32 {
	if move := s.Moving[tp]; s.IsMoving(tp) {
		return without(move.Replicas, move.Adding)
	}
	return s.Current[tp]
}

func without(brokers, unwanted []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(brokers), func(id int32) bool { return slices.Contains(unwanted, id) })
}
