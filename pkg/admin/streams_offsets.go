package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"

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
		committed := commitIn(commits, tp)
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
