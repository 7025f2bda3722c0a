package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// checkElections takes nil for all partitions, and then leaves out those that need no election.
func (a *Admin) checkElections(
	ctx context.Context, kind Election, partitions []client.TopicPartition,
) (map[client.TopicPartition]error, error) {
	if err := a.mayOnCluster(ctx, kmsg.ACLOperationAlter); err != nil {
		return nil, err
	}
	metadata, err := a.metadata(ctx, client.MetadataQuery{Topics: topicsOf(partitions), AllTopics: partitions == nil})
	if err != nil {
		return nil, err
	}
	live := Cluster{Brokers: metadata.Brokers}.BrokerIDs()
	errs := map[client.TopicPartition]error{}
	for _, tp := range partitions {
		p, err := metadata.Partition(tp)
		if err == nil {
			err = kind.check(p, live)
		}
		errs[tp] = err
	}
	if partitions != nil {
		return errs, nil
	}
	for _, topic := range metadata.Topics {
		for _, p := range topic.Partitions {
			if err := kind.check(p, live); !isAny(err, kafka.ElectionNotNeeded) {
				errs[partitionOf(topic.Name, p.ID)] = err
			}
		}
	}
	return errs, nil
}

func (kind Election) check(p client.PartitionMetadata, live []int32) error {
	isLive := func(id int32) bool { return slices.Contains(live, id) }
	switch {
	case kind == UncleanElection && p.Leader != client.NoLeader:
		return &client.Error{Code: kafka.ElectionNotNeeded}
	case kind == UncleanElection && slices.ContainsFunc(p.Replicas, isLive):
		return nil
	case kind == UncleanElection:
		return &client.Error{Code: kafka.EligibleLeadersNotAvailable}
	case slices.Index(p.Replicas, p.Leader) == 0:
		return &client.Error{Code: kafka.ElectionNotNeeded}
	case len(p.Replicas) > 0 && isLive(p.Replicas[0]) && slices.Contains(p.ISR, p.Replicas[0]):
		return nil
	default:
		return &client.Error{Code: kafka.PreferredLeaderNotAvailable}
	}
}

func (a *Admin) checkReassign(
	ctx context.Context, targets map[client.TopicPartition][]int32,
) (map[client.TopicPartition]error, error) {
	if err := a.mayOnCluster(ctx, kmsg.ACLOperationAlter); err != nil {
		return nil, err
	}
	metadata, err := a.metadata(ctx, client.MetadataQuery{Topics: topicsOf(slices.Collect(maps.Keys(targets)))})
	if err != nil {
		return nil, err
	}
	moves, err := a.ListReassignments(ctx)
	if err != nil {
		return nil, err
	}
	moving := map[client.TopicPartition]bool{}
	for _, move := range moves {
		moving[move.TopicPartition] = true
	}
	live := Cluster{Brokers: metadata.Brokers}.BrokerIDs()
	errs := map[client.TopicPartition]error{}
	for tp, target := range targets {
		p, err := metadata.Partition(tp)
		switch {
		case err != nil:
		case target != nil:
			err = invalidAssignment(checkReplicas(target, slices.Concat(live, p.Replicas)))
		case !moving[tp]:
			err = &client.Error{Code: kafka.NoReassignmentInProgress}
		}
		errs[tp] = err
	}
	return errs, nil
}

func checkReplicas(replicas, known []int32) error {
	if len(replicas) == 0 {
		return errors.New("the list of replicas is empty")
	}
	for i, id := range replicas {
		if slices.Contains(replicas[:i], id) {
			return fmt.Errorf("broker %d is listed twice", id)
		}
		if !slices.Contains(known, id) {
			return fmt.Errorf("broker %d is not live", id)
		}
	}
	return nil
}

func (a *Admin) checkMoveLogs(ctx context.Context, dirs map[Replica]string) map[Replica]error {
	if err := a.mayOnCluster(ctx, kmsg.ACLOperationAlter); err != nil {
		return sameError(slices.Collect(maps.Keys(dirs)), err)
	}
	var brokers []int32
	for replica := range dirs {
		brokers = append(brokers, replica.Broker)
	}
	found := each.Of(ctx, a.client, brokers, a.logDirsOf)
	failed := map[Replica]error{}
	for replica, path := range dirs {
		broker := found[replica.Broker]
		at := slices.IndexFunc(broker.Value, func(dir LogDir) bool { return dir.Path == path })
		switch {
		case broker.Err != nil:
			failed[replica] = broker.Err
		case at < 0:
			failed[replica] = &client.Error{Code: kafka.LogDirNotFound}
		case broker.Value[at].Err != nil:
			failed[replica] = broker.Value[at].Err
		}
	}
	return failed
}
