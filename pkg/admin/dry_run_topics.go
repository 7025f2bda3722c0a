package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

func (a *Admin) checkDeleteTopics(ctx context.Context, topics []string) (results Results) {
	disabled := a.checkDeletionEnabled(ctx)
	refusals := a.mayOnTopics(ctx, kmsg.ACLOperationDelete, topics)
	for _, name := range slices.Sorted(maps.Keys(refusals)) {
		results = append(results, Result{Name: name, Err: cmp.Or(disabled, refusals[name])})
	}
	return results
}

// checkDeletionEnabled takes a broker's setting for the controller's. One that cannot be read is taken to be on.
func (a *Admin) checkDeletionEnabled(ctx context.Context) error {
	broker, err := a.client.Locate(ctx, client.Controller())
	if err != nil {
		return nil //nolint:nilerr // The check of each topic reports a cluster that cannot be reached.
	}
	resource := Resource{Type: BrokerResource, Name: strconv.Itoa(int(broker.ID))}
	if valueOf(a.configsOf(ctx, []Resource{resource}, false)[resource].Value, "delete.topic.enable") == "false" {
		return &client.Error{Code: kafka.TopicDeletionDisabled}
	}
	return nil
}

func valueOf(configs []Config, name string) string {
	for _, config := range configs {
		if config.Name == name {
			return config.Value
		}
	}
	return ""
}

// checkDeleteRecords returns where the logs would start.
func (a *Admin) checkDeleteRecords(ctx context.Context, before map[client.TopicPartition]int64) []PartitionOffset {
	partitions := slices.Collect(maps.Keys(before))
	refusals := a.mayOnPartitions(ctx, kmsg.ACLOperationDelete, partitions)
	logs := a.readLogs(ctx, map[int64][]client.TopicPartition{offsets.Earliest: partitions, offsets.Latest: partitions})
	var resources []Resource
	for _, name := range topicsOf(partitions) {
		resources = append(resources, Resource{Type: TopicResource, Name: name})
	}
	configs := a.configsOf(ctx, resources, false)

	starts := logs[offsets.Earliest]
	for tp, start := range starts {
		end := logs[offsets.Latest][tp]
		wanted := before[tp]
		if wanted == LatestOffset {
			wanted = end.Value.Offset
		}
		policy := valueOf(configs[Resource{Type: TopicResource, Name: tp.Topic}].Value, "cleanup.policy")
		start.Err = cmp.Or(refusals[tp], start.Err, end.Err)
		switch {
		case start.Err != nil:
		case tp.Topic == "__consumer_offsets" || tp.Topic == "__transaction_state":
			start.Err = &client.Error{Code: kafka.InvalidTopic}
		case policy != "" && !strings.Contains(policy, "delete"):
			start.Err = &client.Error{Code: kafka.PolicyViolation}
		case wanted < 0 || wanted > end.Value.Offset:
			start.Err = &client.Error{Code: kafka.OffsetOutOfRange}
		default:
			start.Value.Offset = max(start.Value.Offset, wanted)
		}
		starts[tp] = start
	}
	return partitionOffsets(starts)
}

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
