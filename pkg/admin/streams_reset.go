package admin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// ResetStreamsOffsets is [Admin.ResetOffsets] for streams groups, which must exist. An empty Selection stands for the
// group's commits in its input topics. A topic that the group does not read is refused.
func (a *Admin) ResetStreamsOffsets(ctx context.Context, resets ...OffsetReset) []ResetGroup {
	results := make([]ResetGroup, len(resets))
	for i, reset := range resets {
		results[i].Group = reset.Group
		results[i].Partitions, results[i].Err = a.planStreamsReset(ctx, reset)
		a.finishReset(ctx, reset, &results[i])
	}
	return results
}

func (a *Admin) planStreamsReset(ctx context.Context, reset OffsetReset) ([]ResetPartition, error) {
	group, commits, err := a.streamsGroupWithCommits(ctx, reset.Group)
	if err == nil {
		err = refuseActive(Group{GroupListing: group.GroupListing})
	}
	if err == nil {
		err = a.checkExists(ctx, reset.Selection)
	}
	if err != nil {
		return nil, err
	}
	inputs := offsets.Commits{}
	for _, tp := range committedIn(commits, group.InputTopics()) {
		inputs[tp] = commits[tp]
	}
	reset.Selection = reset.scope(inputs)
	partitions := a.planReset(ctx, reset, commits)
	for _, p := range partitions {
		if _, committed := commits[p.TopicPartition]; !committed && !slices.Contains(group.readTopics(), p.Topic) {
			return nil, fmt.Errorf("the topic %q is not part of the group %q", p.Topic, group.ID)
		}
	}
	return partitions, nil
}

func (a *Admin) streamsGroupWithCommits(
	ctx context.Context, id string,
) (StreamsGroupDescription, offsets.Commits, error) {
	groups := a.DescribeStreamsGroups(ctx, id)
	commits := a.commitsOf(ctx, groups)[id]
	return groups[0], commits.Value, cmp.Or(groups[0].Err, commits.Err)
}

// DeleteStreamsOffsets is [Admin.DeleteOffsets] for a streams group. An empty Selection stands for the group's commits
// in its input topics.
func (a *Admin) DeleteStreamsOffsets(ctx context.Context, id string, from Selection) ([]PartitionResult, error) {
	group, commits, err := a.streamsGroupWithCommits(ctx, id)
	if err != nil {
		return nil, err
	}
	if from.empty() {
		from.Partitions = committedIn(commits, group.InputTopics())
	}
	if !a.dryRun {
		return a.DeleteOffsets(ctx, id, from)
	}

	outcomes := from.expand(a.listPartitions(ctx, from.Topics))
	refusals := a.mayOnPartitions(ctx, kmsg.ACLOperationRead, slices.Collect(maps.Keys(outcomes)))
	for tp, err := range outcomes {
		outcomes[tp] = cmp.Or(err, refusals[tp])
		if outcomes[tp] == nil && len(group.Members) > 0 && slices.Contains(group.readTopics(), tp.Topic) {
			outcomes[tp] = &client.Error{Code: kafka.GroupSubscribedToTopic}
		}
	}
	return partitionResults(outcomes), a.mayOnGroups(ctx, kmsg.ACLOperationDelete, id)[id]
}
