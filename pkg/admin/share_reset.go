package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// ResetShareOffsets is [Admin.ResetOffsets] for the start offsets of a share group. The group forgets which of the
// later records it has dealt with, and how often each was delivered.
func (a *Admin) ResetShareOffsets(ctx context.Context, reset OffsetReset) ResetGroup {
	result := ResetGroup{Group: reset.Group}
	result.Partitions, result.Err = a.shareResetScope(ctx, reset)
	a.resolveReset(ctx, reset, result.Partitions)
	targets := map[client.TopicPartition]int64{}
	for _, p := range result.Partitions {
		if p.Err == nil {
			targets[p.TopicPartition] = p.To
		}
	}

	var failures map[client.TopicPartition]error
	switch {
	case len(targets) == 0:
	case a.dryRun:
		failures = a.checkAlterShareOffsets(ctx, reset.Group, slices.Collect(maps.Keys(targets)))
	case !reset.DryRun:
		failures = a.alterShareOffsets(ctx, reset.Group, targets)
	}
	for i := range result.Partitions {
		p := &result.Partitions[i]
		p.Err = cmp.Or(p.Err, failures[p.TopicPartition])
	}
	return result
}

// shareResetScope finds the reset's partitions and their start offsets.
func (a *Admin) shareResetScope(ctx context.Context, reset OffsetReset) ([]ResetPartition, error) {
	group := a.DescribeShareProgress(ctx, reset.Group)[0]
	err := requireEmpty(group.Group)
	if errors.Is(err, kafka.GroupIdNotFound) {
		err = a.requireUnusedID(ctx, group.Group)
	}
	if err == nil && reset.To.kind == toPlan {
		err = a.checkExists(ctx, reset.Selection)
	}
	if err != nil {
		return nil, err
	}

	starts := offsets.Commits{}
	unknown := map[client.TopicPartition]error{}
	for _, p := range group.Partitions {
		starts[p.TopicPartition] = client.Offset{Offset: p.StartOffset}
		unknown[p.TopicPartition] = p.Err
	}
	selected := reset.scope(starts).expand(a.listPartitions(ctx, reset.Topics))
	if len(selected) == 0 {
		if err := a.CheckTopicsVisible(ctx); err != nil {
			return nil, fmt.Errorf("share group %q shows no offsets, but %w", reset.Group, err)
		}
	}
	for tp, err := range selected {
		selected[tp] = cmp.Or(err, unknown[tp])
	}
	return unresolved(selected, starts), nil
}

// requireUnusedID tells a share group that does not exist yet from a group of another type.
func (a *Admin) requireUnusedID(ctx context.Context, group Group) error {
	listed := each.Of(ctx, a.client, []int32{group.Coordinator.ID}, a.groupTypes)[group.Coordinator.ID]
	if kind, exists := listed.Value[group.ID]; exists {
		message := fmt.Sprintf("Group %s is a %s group, not a share group.", group.ID, kind)
		return &client.Error{Code: kafka.GroupIdNotFound, Message: message}
	}
	return listed.Err
}

func (a *Admin) checkAlterShareOffsets(
	ctx context.Context, group string, partitions []client.TopicPartition,
) map[client.TopicPartition]error {
	if err := a.mayOnShareGroups(ctx, kmsg.ACLOperationRead, group)[group]; err != nil {
		return sameError(partitions, err)
	}
	return a.mayOnPartitions(ctx, kmsg.ACLOperationRead, partitions)
}

func (a *Admin) alterShareOffsets(
	ctx context.Context, group string, targets map[client.TopicPartition]int64,
) map[client.TopicPartition]error {
	alter := func(ctx context.Context, pending []client.TopicPartition, report changeReport) error {
		request := &kmsg.AlterShareGroupOffsetsRequest{GroupID: group}
		request.Topics = byTopic(pending, func(name string, ids []int32) kmsg.AlterShareGroupOffsetsRequestTopic {
			topic := kmsg.AlterShareGroupOffsetsRequestTopic{Topic: name}
			for _, id := range ids {
				topic.Partitions = append(topic.Partitions, kmsg.AlterShareGroupOffsetsRequestTopicPartition{
					Partition: id, StartOffset: targets[partitionOf(name, id)],
				})
			}
			return topic
		})
		reply, err := call[*kmsg.AlterShareGroupOffsetsResponse](ctx, a, client.GroupCoordinator(group), request)
		if err != nil {
			return err
		}
		if err := client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage)); err != nil {
			return err
		}
		for _, topic := range reply.Topics {
			for _, p := range topic.Partitions {
				err := client.ErrorFor(p.ErrorCode, wire.Text(p.ErrorMessage))
				report(partitionOf(topic.Topic, p.Partition), done{}, err)
			}
		}
		return nil
	}
	return errorsOf(each.Retry(ctx, a.client, slices.Collect(maps.Keys(targets)), alter))
}
