package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/deletegroups"
	"github.com/segmentio/kafka-go/protocol/offsetdelete"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// DeleteGroups deletes groups that have no members, with their commits.
func (a *Admin) DeleteGroups(ctx context.Context, ids ...string) Results {
	if a.dryRun {
		return a.checkDeleteGroups(ctx, ids)
	}
	ask := func(ctx context.Context, to client.Route, ids []string, report each.Report[string, done]) error {
		reply, err := wire.Call[*deletegroups.Response](ctx, a.transport(), to, &deletegroups.Request{GroupIDs: ids})
		if err != nil {
			return err
		}
		for _, group := range reply.Responses {
			report(group.GroupID, done{}, groupDeletionError(kafka.Error(group.ErrorCode)))
		}
		return nil
	}
	return resultsOf(each.Group(ctx, a.client, ids, ask))
}

// deleteUnrefused deletes the groups whose refusal is nil, and has a result for the others too. A dry run asks
// checkACLs instead, since DeleteGroups can check only consumer groups.
func (a *Admin) deleteUnrefused(
	ctx context.Context, refusals map[string]error,
	checkACLs func(context.Context, kmsg.ACLOperation, ...string) map[string]error,
) (results Results) {
	var deletable []string
	for _, id := range slices.Sorted(maps.Keys(refusals)) {
		if refusals[id] == nil {
			deletable = append(deletable, id)
		} else {
			results = append(results, Result{Name: id, Err: refusals[id]})
		}
	}
	if a.dryRun {
		for id, err := range checkACLs(ctx, kmsg.ACLOperationDelete, deletable...) {
			results = append(results, Result{Name: id, Err: err})
		}
	} else {
		results = append(results, a.DeleteGroups(ctx, deletable...)...)
	}
	slices.SortFunc(results, func(a, b Result) int { return cmp.Compare(a.Name, b.Name) })
	return results
}

func groupDeletionError(code kafka.Error) error {
	javaWords := map[kafka.Error]string{
		kafka.NonEmptyGroup:   "The group is not empty.",
		kafka.GroupIdNotFound: "The group id does not exist.",
	}
	return client.ErrorFor(int16(code), javaWords[code])
}

// DeleteOffsets deletes a group's commits in topics that none of its members reads. The results are sorted, and a
// topic that cannot be listed stands as its partition -1. If the group as a whole refuses, that is the error.
func (a *Admin) DeleteOffsets(ctx context.Context, group string, from Selection) ([]PartitionResult, error) {
	outcomes := from.expand(a.listPartitions(ctx, from.Topics))
	var asked []client.TopicPartition
	for tp, err := range outcomes {
		if err == nil {
			asked = append(asked, tp)
		}
	}
	if a.dryRun {
		checked, err := a.checkDeleteOffsets(ctx, group, asked)
		maps.Copy(outcomes, checked)
		return partitionResults(outcomes), err
	}
	request := &offsetdelete.Request{GroupID: group}
	request.Topics = byTopic(asked, func(name string, ids []int32) offsetdelete.RequestTopic {
		topic := offsetdelete.RequestTopic{Name: name}
		for _, id := range ids {
			topic.Partitions = append(topic.Partitions, offsetdelete.RequestPartition{PartitionIndex: id})
		}
		return topic
	})

	var reply *offsetdelete.Response
	err := a.client.Retry(ctx, func(ctx context.Context) (err error) {
		reply, err = wire.Call[*offsetdelete.Response](ctx, a.transport(), client.GroupCoordinator(group), request)
		if err != nil {
			return err
		}
		return client.ErrorFor(reply.ErrorCode, "")
	})
	answers := each.Once(ctx, asked, func(_ context.Context, _ []client.TopicPartition, report changeReport) error {
		if err != nil {
			return err
		}
		for _, topic := range reply.Topics {
			for _, p := range topic.Partitions {
				report(partitionOf(topic.Name, p.PartitionIndex), done{}, client.ErrorFor(p.ErrorCode, ""))
			}
		}
		return nil
	})
	maps.Copy(outcomes, errorsOf(answers))
	return partitionResults(outcomes), err
}
