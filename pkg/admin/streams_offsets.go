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
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// StreamsProgress is a streams group with its place in its input and repartition topics.
type StreamsProgress struct {
	StreamsGroupDescription
	// Partitions are those that an active task reads or that have a commit, sorted.
	Partitions []StreamsPartition
}

// StreamsPartition is how far a streams group has read one partition.
type StreamsPartition struct {
	client.TopicPartition
	// Owner is the id of the member whose active task reads it, if there is one.
	Owner string
	// Committed has an Offset of -1 if there is no commit.
	Committed client.Offset
	// End is the offset that the next record will get. Lag counts from the commit, or else from the log's start. Both
	// are -1 if Err says why they are not known.
	End, Lag int64
	Err      error
}

// DescribeStreamsProgress is [Admin.DescribeStreamsGroups] with offsets and lag.
func (a *Admin) DescribeStreamsProgress(ctx context.Context, ids ...string) []StreamsProgress {
	groups := a.DescribeStreamsGroups(ctx, ids...)
	commits := a.commitsOf(ctx, groups)
	progress := make([]StreamsProgress, len(groups))
	var all []client.TopicPartition
	for i, group := range groups {
		group.Err = cmp.Or(group.Err, commits[group.ID].Err)
		progress[i].StreamsGroupDescription = group
		if group.Err == nil {
			progress[i].Partitions = group.partitions(commits[group.ID].Value)
		}
		for _, p := range progress[i].Partitions {
			all = append(all, p.TopicPartition)
		}
	}

	// The ends are read after the commits, so that the lag of a running group is not negative.
	logs := a.readLogs(ctx, map[int64][]client.TopicPartition{offsets.Earliest: all, offsets.Latest: all})
	for _, group := range progress {
		for i := range group.Partitions {
			group.Partitions[i].measure(logs)
		}
	}
	return progress
}

func (a *Admin) commitsOf(
	ctx context.Context, groups []StreamsGroupDescription,
) map[string]each.Outcome[offsets.Commits] {
	var found []string
	for _, group := range groups {
		if group.Err == nil {
			found = append(found, group.ID)
		}
	}
	return offsets.Fetch(ctx, a.client, found, offsets.FetchQuery{})
}

func (g StreamsGroupDescription) partitions(commits offsets.Commits) (partitions []StreamsPartition) {
	owners := map[client.TopicPartition]string{}
	for _, tp := range committedIn(commits, g.readTopics()) {
		owners[tp] = ""
	}
	for _, member := range g.Members {
		for _, subtopology := range g.Subtopologies {
			for _, topic := range subtopology.readTopics() {
				for _, id := range member.Assignment.Active[subtopology.ID] {
					owners[partitionOf(topic, id)] = member.ID
				}
			}
		}
	}
	for _, tp := range slices.SortedFunc(maps.Keys(owners), client.TopicPartition.Compare) {
		committed, ok := commits[tp]
		if !ok {
			committed = client.Offset{Offset: -1, LeaderEpoch: -1}
		}
		partitions = append(partitions, StreamsPartition{TopicPartition: tp, Owner: owners[tp], Committed: committed})
	}
	return partitions
}

func committedIn(commits offsets.Commits, topics []string) []client.TopicPartition {
	return slices.DeleteFunc(slices.Collect(maps.Keys(commits)), func(tp client.TopicPartition) bool {
		return !slices.Contains(topics, tp.Topic)
	})
}

func (p *StreamsPartition) measure(logs logPositions) {
	start := logs[offsets.Earliest][p.TopicPartition]
	end := logs[offsets.Latest][p.TopicPartition]
	p.Err = cmp.Or(end.Err, start.Err)
	p.End = end.Value.Offset
	switch {
	case p.Err != nil:
		p.End = -1
		p.Lag = -1
	case p.Committed.Offset < 0:
		p.Lag = p.End - start.Value.Offset
	default:
		p.Lag = p.End - p.Committed.Offset
	}
}

// ResetStreamsOffsets is [Admin.ResetOffsets] for streams groups, which must exist. An empty Selection stands for the
// group's commits in its input topics. A topic that the group does not read is refused.
func (a *Admin) ResetStreamsOffsets(ctx context.Context, resets ...OffsetReset) []ResetGroup {
	results := make([]ResetGroup, len(resets))
	for i, reset := range resets {
		results[i].Group = reset.Group
		results[i].Partitions, results[i].Err = a.planStreamsReset(ctx, reset)
		if a.dryRun {
			a.checkCommit(ctx, &results[i])
		} else if !reset.DryRun {
			a.commitReset(ctx, &results[i])
		}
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

// planReset works out the new offsets of the partitions in a reset's Selection, whatever the group's type and state.
func (a *Admin) planReset(ctx context.Context, reset OffsetReset, commits offsets.Commits) (plan []ResetPartition) {
	selected := reset.expand(a.listPartitions(ctx, reset.Topics))
	for _, tp := range slices.SortedFunc(maps.Keys(selected), client.TopicPartition.Compare) {
		p := ResetPartition{TopicPartition: tp, From: -1, Wanted: -1, To: -1, Err: selected[tp]}
		if at, ok := commits[tp]; ok {
			p.From = at.Offset
		}
		plan = append(plan, p)
	}
	logs := a.readLogs(ctx, positionsNeeded([]OffsetReset{reset}, []ResetGroup{{Partitions: plan}}))
	for i := range plan {
		if plan[i].Err == nil {
			plan[i].Err = reset.To.resolve(&plan[i], logs)
		}
	}
	return plan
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
