package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// ShareProgress is a share group with its offsets. The coordinator leaves out, without a word, the topics that the
// user may not describe.
type ShareProgress struct {
	Group
	Partitions []SharePartition // sorted
}

// SharePartition is a share group's place in a partition, or says in Err why that is not known.
type SharePartition struct {
	client.TopicPartition
	// StartOffset is that of the first record that is not yet dealt with. It is -1 until a member has fetched.
	StartOffset int64
	LeaderEpoch int32
	// Lag counts the records from there on that are not yet dealt with. It is -1 if that is not known, as before
	// Kafka 4.2.
	Lag int64
	Err error
}

// DescribeShareProgress is [Admin.DescribeShareGroups] with each group's offsets.
func (a *Admin) DescribeShareProgress(ctx context.Context, ids ...string) []ShareProgress {
	groups := a.DescribeShareGroups(ctx, ids...)
	var existing []string
	for _, group := range groups {
		if group.Err == nil {
			existing = append(existing, group.ID)
		}
	}
	found := each.Group(ctx, a.client, existing, a.askShareOffsets)
	progress := make([]ShareProgress, len(groups))
	for i, group := range groups {
		group.Err = cmp.Or(group.Err, found[group.ID].Err)
		progress[i] = ShareProgress{Group: group, Partitions: found[group.ID].Value}
	}
	return progress
}

func (a *Admin) askShareOffsets(
	ctx context.Context, to client.Route, ids []string, report each.Report[string, []SharePartition],
) error {
	request := &kmsg.DescribeShareGroupOffsetsRequest{}
	for _, id := range ids {
		request.Groups = append(request.Groups, kmsg.DescribeShareGroupOffsetsRequestGroup{GroupID: id})
	}
	reply, err := call[*kmsg.DescribeShareGroupOffsetsResponse](ctx, a, to, request)
	if err != nil {
		return err
	}
	for _, group := range reply.Groups {
		var partitions []SharePartition
		for _, topic := range group.Topics {
			for _, p := range topic.Partitions {
				partitions = append(partitions, sharePartitionFrom(topic.Topic, p))
			}
		}
		slices.SortFunc(partitions, func(a, b SharePartition) int { return a.Compare(b.TopicPartition) })
		report(group.GroupID, partitions, groupError(group.GroupID, group.ErrorCode, wire.Text(group.ErrorMessage)))
	}
	return nil
}

func sharePartitionFrom(topic string, p kmsg.DescribeShareGroupOffsetsResponseGroupTopicPartition) SharePartition {
	found := SharePartition{TopicPartition: partitionOf(topic, p.Partition), StartOffset: -1, LeaderEpoch: -1, Lag: -1}
	if err := client.ErrorFor(p.ErrorCode, wire.Text(p.ErrorMessage)); err != nil {
		found.Err = fmt.Errorf("%v: %w", found.TopicPartition, err)
	} else if p.StartOffset >= 0 {
		found.StartOffset = p.StartOffset
		found.LeaderEpoch = p.LeaderEpoch
		found.Lag = p.Lag
	}
	return found
}

// DeleteShareOffsets makes a share group that has no members forget the topics. If the group as a whole refuses, that
// is the error, and every topic's too.
func (a *Admin) DeleteShareOffsets(ctx context.Context, group string, topics ...string) (Results, error) {
	if a.dryRun {
		return a.checkDeleteShareOffsets(ctx, group, topics)
	}
	request := &kmsg.DeleteShareGroupOffsetsRequest{GroupID: group}
	for _, topic := range slices.Compact(slices.Sorted(slices.Values(topics))) {
		request.Topics = append(request.Topics, kmsg.DeleteShareGroupOffsetsRequestTopic{Topic: topic})
	}
	var reply *kmsg.DeleteShareGroupOffsetsResponse
	err := a.client.Retry(ctx, func(ctx context.Context) (err error) {
		reply, err = call[*kmsg.DeleteShareGroupOffsetsResponse](ctx, a, client.GroupCoordinator(group), request)
		if err != nil {
			return err
		}
		return client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
	})
	return resultsOf(each.Once(ctx, topics, func(_ context.Context, _ []string, report topicReport) error {
		if err != nil {
			return err
		}
		for _, topic := range reply.Topics {
			report(topic.Topic, done{}, client.ErrorFor(topic.ErrorCode, wire.Text(topic.ErrorMessage)))
		}
		return nil
	})), err
}

func (a *Admin) checkDeleteShareOffsets(ctx context.Context, id string, topics []string) (Results, error) {
	group := a.DescribeShareProgress(ctx, id)[0]
	refusal := a.mayOnShareGroups(ctx, kmsg.ACLOperationDelete, id)[id]
	refusal = cmp.Or(refusal, requireEmpty(group.Group))
	outcomes := map[string]each.Outcome[done]{}
	for topic, err := range a.mayOnTopics(ctx, kmsg.ACLOperationRead, topics) {
		isInTopic := func(p SharePartition) bool { return p.Topic == topic }
		if err == nil && !slices.ContainsFunc(group.Partitions, isInTopic) {
			err = &client.Error{Code: kafka.UnknownTopicOrPartition, Message: "There is no offset information to delete."}
		}
		outcomes[topic] = each.Outcome[done]{Err: cmp.Or(refusal, err)}
	}
	return resultsOf(outcomes), refusal
}
