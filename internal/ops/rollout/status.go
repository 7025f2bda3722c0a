// Package rollout makes reassignment plans and carries them out: files, throttles, batches, progress and the final
// elections.
package rollout

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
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

// ReplicasWithDirs are sorted.
func (p Plan) ReplicasWithDirs() []admin.Replica {
	return slices.SortedFunc(maps.Keys(p.Dirs), admin.Replica.Compare)
}

// Status is how a cluster stands to a plan.
type Status struct {
	Plan
	Brokers []int32 // the live ones
	// Moving has all reassignments under way, the plan's or not.
	Moving map[client.TopicPartition]admin.Reassignment
	// Current has the partitions of the plan's topics. One that does not exist is absent.
	Current map[client.TopicPartition][]int32
	// Unsettled has the partitions whose replicas the brokers disagree on.
	Unsettled map[client.TopicPartition]bool
	snapshot.Disks

	racks Racks
}

// settleAttempts gives the brokers about half a second to learn of a change that the controller has just made.
const settleAttempts = 6

// ReadStatus reads all but the disks.
func ReadStatus(ctx context.Context, a *admin.Admin, plan Plan) (*Status, error) {
	for attempts := 1; ; attempts++ {
		s, err := readStatusOnce(ctx, a, plan)
		if err != nil || len(s.Unsettled) == 0 || attempts == settleAttempts {
			return s, err
		}
		if !backoff.Sleep(ctx, backoff.Delay(20*time.Millisecond, time.Second, attempts)) {
			return nil, ctx.Err()
		}
	}
}

func readStatusOnce(ctx context.Context, a *admin.Admin, plan Plan) (*Status, error) {
	s, err := readMoves(ctx, a, plan)
	if err != nil {
		return nil, err
	}
	survey, err := a.Survey(ctx, admin.SurveyQuery{Topics: plan.Topics()})
	if err != nil {
		return nil, err
	}
	for _, broker := range survey.Brokers {
		s.Brokers = append(s.Brokers, broker.ID)
		s.racks[broker.ID] = broker.Rack
	}
	for _, topic := range survey.Topics {
		if topic.Err != nil && !errors.Is(topic.Err, kafka.UnknownTopicOrPartition) {
			return nil, topic.Err
		}
		for _, p := range topic.Partitions {
			s.Current[client.TopicPartition{Topic: topic.Name, Partition: p.ID}] = p.Replicas
		}
	}
	s.Unsettled = survey.Unsettled
	maps.DeleteFunc(s.Unsettled, func(tp client.TopicPartition, _ bool) bool {
		return plan.Replicas[tp] == nil || s.IsMoving(tp) // The controller has said where that one is.
	})
	return s, nil
}

func readMoves(ctx context.Context, a *admin.Admin, plan Plan) (*Status, error) {
	moving, err := a.ListReassignments(ctx)
	if err != nil {
		return nil, err
	}
	s := &Status{
		Plan:    plan,
		Moving:  map[client.TopicPartition]admin.Reassignment{},
		Current: map[client.TopicPartition][]int32{},
		racks:   Racks{},
	}
	for _, move := range moving {
		s.Moving[move.TopicPartition] = move
	}
	return s, nil
}

// StatusFromControllers has what it takes to cancel a plan. Controllers list neither topics nor brokers, so Current is
// empty, and Brokers are those of the plan and of its moves.
func StatusFromControllers(ctx context.Context, a *admin.Admin, plan Plan) (*Status, error) {
	if len(plan.Dirs) > 0 {
		return nil, errors.New("the plan names log directories, which only brokers know: use --bootstrap-server")
	}
	s, err := readMoves(ctx, a, plan)
	if err != nil {
		return nil, err
	}
	for tp, replicas := range plan.Replicas {
		s.Brokers = append(s.Brokers, slices.Concat(replicas, s.Moving[tp].Replicas)...)
	}
	slices.Sort(s.Brokers)
	s.Brokers = slices.Compact(s.Brokers)
	return s, nil
}

// ReadDisks fails only if the plan names log directories. Otherwise the disks are only for show.
func (s *Status) ReadDisks(ctx context.Context, a *admin.Admin) (err error) {
	s.Disks, err = snapshot.ReadDisks(ctx, a, s.Brokers)
	if len(s.Dirs) == 0 {
		return ctx.Err()
	}
	return err
}

// IsMoving reports whether the partition is being reassigned, to whatever replicas.
func (s *Status) IsMoving(tp client.TopicPartition) bool { return s.Moving[tp].Replicas != nil }

// Done reports whether the partition is where the plan wants it.
func (s *Status) Done(tp client.TopicPartition) bool {
	return !s.IsMoving(tp) && !s.Unsettled[tp] && slices.Equal(s.Current[tp], s.Replicas[tp])
}

// Begun reports whether the partition is on its way to where the plan wants it.
func (s *Status) Begun(tp client.TopicPartition) bool {
	move := s.Moving[tp]
	return s.IsMoving(tp) && slices.Equal(snapshot.Without(move.Replicas, move.Removing), s.Replicas[tp])
}

// Origin is the partition's replicas before any reassignment that is under way.
func (s *Status) Origin(tp client.TopicPartition) []int32 {
	if move := s.Moving[tp]; s.IsMoving(tp) {
		return snapshot.Without(move.Replicas, move.Adding)
	}
	return s.Current[tp]
}

// Rollback is the plan that undoes this one.
func (s *Status) Rollback() File {
	var origins []assign.Placement
	for _, tp := range s.Partitions() {
		origins = append(origins, assign.Placement{Topic: tp.Topic, Partition: tp.Partition, Replicas: s.Origin(tp)})
	}
	return FileOf(origins, s.Disks)
}
