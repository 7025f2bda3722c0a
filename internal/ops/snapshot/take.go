package snapshot

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Detail says how much more than the assignment to read.
type Detail struct {
	Sizes bool
	// Health has every broker answer for itself, and finds the controller and min.insync.replicas.
	Health bool
}

// Take describes the cluster as its best informed brokers tell it. If some topics cannot be read, the rest comes with
// the error.
func Take(ctx context.Context, a *admin.Admin, detail Detail) (*Snapshot, error) {
	survey, err := a.Survey(ctx, admin.SurveyQuery{AllTopics: true, EveryBroker: detail.Health})
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Version: 1, ClusterID: survey.ClusterID, Partitions: []Partition{}, silent: survey.Silent}

	var reading sync.WaitGroup
	if detail.Sizes {
		answering := admin.Cluster{Brokers: survey.Brokers}.BrokerIDs()
		answering = slices.DeleteFunc(answering, func(id int32) bool { return survey.Silent[id] != nil })
		reading.Go(func() { s.Disks, s.DisksErr = ReadDisks(ctx, a, answering) })
	}
	if detail.Health {
		reading.Go(func() { s.Controller = activeController(ctx, a) })
	}
	moves, err := movesOf(ctx, a, survey.Topics)
	reading.Wait()
	if err != nil {
		return nil, err
	}
	s.TopicsHidden, err = s.hidesTopics(ctx, a, survey)
	if err != nil {
		return nil, err
	}

	for _, topic := range survey.Topics {
		if !errors.Is(topic.Err, kafka.UnknownTopicOrPartition) {
			err = errors.Join(err, topic.Err)
		}
		for _, p := range topic.Partitions {
			s.add(topic, p, moves)
		}
	}
	if detail.Health {
		s.markUnderMinISR(ctx, a)
	}
	s.addBrokers(survey.Brokers)
	s.findProblems(survey, err)
	return s, errors.Join(err, ctx.Err())
}

func activeController(ctx context.Context, a *admin.Admin) *int32 {
	cluster, err := a.DescribeCluster(ctx)
	if err != nil || cluster.Controller < 0 {
		return nil
	}
	return &cluster.Controller
}

type moves map[client.TopicPartition]admin.Reassignment

// movesOf asks the controller only if some replica is out of sync, since a reassignment ends when all are in sync.
func movesOf(ctx context.Context, a *admin.Admin, topics []client.TopicMetadata) (moves, error) {
	outOfSync := func(p client.PartitionMetadata) bool { return len(p.ISR) < len(p.Replicas) }
	lags := func(topic client.TopicMetadata) bool { return slices.ContainsFunc(topic.Partitions, outOfSync) }
	byPartition := moves{}
	if !slices.ContainsFunc(topics, lags) {
		return byPartition, nil
	}
	listed, err := a.ListReassignments(ctx)
	if Unavailable(err) {
		return byPartition, nil
	}
	for _, move := range listed {
		byPartition[move.TopicPartition] = move
	}
	return byPartition, err
}

// Unavailable reports whether a request failed because the service lacks it, or the ACLs forbid it on the cluster.
func Unavailable(err error) bool {
	return errors.Is(err, kafka.UnsupportedVersion) || errors.Is(err, kafka.ClusterAuthorizationFailed)
}

func (s *Snapshot) add(topic client.TopicMetadata, p client.PartitionMetadata, moves moves) {
	entry := Partition{Topic: topic.Name, Partition: p.ID, Internal: topic.Internal, ISR: append([]int32{}, p.ISR...)}
	move, moving := moves[entry.ID()]
	if moving {
		p.Replicas = move.Replicas // The controller knows best.
	}
	entry.Adding = move.Adding
	entry.Removing = move.Removing
	entry.Replicas = Without(p.Replicas, move.Removing)
	if size, known := s.Disks.Sizes[entry.ID()]; known {
		entry.Bytes = &size
	}
	if p.Leader == client.NoLeader {
		entry.Problem = Offline
	} else {
		entry.Leader = &p.Leader
		if len(p.ISR) < len(Without(p.Replicas, move.Adding)) {
			entry.Problem = UnderReplicated
		}
	}
	s.Partitions = append(s.Partitions, entry)
}

// Without returns a copy of brokers that lacks the unwanted ones.
func Without(brokers, unwanted []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(brokers), func(id int32) bool { return slices.Contains(unwanted, id) })
}

// hidesTopics reports whether ACLs may keep topics out of the survey. The brokers' disks list every topic, so where all
// of them could be read they settle it, as when each topic is allowed by name, or one is denied.
func (s *Snapshot) hidesTopics(ctx context.Context, a *admin.Admin, survey admin.Survey) (bool, error) {
	unlisted := map[string]bool{}
	for tp := range s.Disks.Sizes {
		if survey.Topic(tp.Topic).Err != nil {
			unlisted[tp.Topic] = true
		}
	}
	var err error
	if len(unlisted) > 0 { // They may also have just been created or deleted.
		err = a.CheckTopicsVisible(ctx, slices.Collect(maps.Keys(unlisted))...)
	}
	settled := len(s.Disks.Sizes) > 0 && s.DisksErr == nil && len(survey.Silent) == 0
	if err == nil && !settled {
		err = a.CheckTopicsVisible(ctx)
	}
	if errors.Is(err, kafka.TopicAuthorizationFailed) {
		return true, nil
	}
	return false, err
}
