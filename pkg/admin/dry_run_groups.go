package admin

import (
	"cmp"
	"context"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
)

func (a *Admin) checkDeleteGroups(ctx context.Context, ids []string) (results Results) {
	refusals := a.mayOnGroups(ctx, kmsg.ACLOperationDelete, ids...)
	for _, group := range a.DescribeGroups(ctx, ids...) {
		err := cmp.Or(refusals[group.ID], group.Err)
		if isAny(err, kafka.GroupIdNotFound) {
			err = groupDeletionError(kafka.GroupIdNotFound)
		} else if err == nil && group.State != GroupEmpty {
			err = groupDeletionError(kafka.NonEmptyGroup)
		}
		results = append(results, Result{Name: group.ID, Err: err})
	}
	return results
}

// checkDeleteOffsets takes the topics that members are assigned for those that they subscribe to.
func (a *Admin) checkDeleteOffsets(
	ctx context.Context, id string, partitions []client.TopicPartition,
) (map[client.TopicPartition]error, error) {
	refusal := a.mayOnGroups(ctx, kmsg.ACLOperationDelete, id)[id]
	group := a.DescribeGroups(ctx, id)[0]
	if err := cmp.Or(refusal, group.Err); err != nil {
		return sameError(partitions, err), err
	}
	subscribed := map[string]bool{}
	for _, member := range group.Members {
		for _, tp := range slices.Concat(member.Assignment, member.Target) {
			subscribed[tp.Topic] = true
		}
	}
	errs := a.mayOnPartitions(ctx, kmsg.ACLOperationRead, partitions)
	for tp, err := range errs {
		if err == nil && subscribed[tp.Topic] {
			errs[tp] = &client.Error{Code: kafka.GroupSubscribedToTopic}
		}
	}
	return errs, nil
}

func (a *Admin) checkCommit(ctx context.Context, group *ResetGroup) {
	var partitions []client.TopicPartition
	for _, p := range group.Partitions {
		if p.Err == nil {
			partitions = append(partitions, p.TopicPartition)
		}
	}
	if len(partitions) == 0 {
		return
	}
	refusal := a.mayOnGroups(ctx, kmsg.ACLOperationRead, group.Group)[group.Group]
	refusals := a.mayOnPartitions(ctx, kmsg.ACLOperationRead, partitions)
	for i := range group.Partitions {
		p := &group.Partitions[i]
		p.Err = cmp.Or(p.Err, refusal, refusals[p.TopicPartition])
	}
}
