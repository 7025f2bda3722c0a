package admin

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// GroupProgress is a group with its place in each partition that it holds or has committed.
type GroupProgress struct {
	Group
	// Partitions are in the order of kafka-consumer-groups: by member, the busiest first, then those without one.
	Partitions []PartitionProgress
}

// PartitionProgress is how far a group has read one partition.
type PartitionProgress struct {
	client.TopicPartition
	// Owner is nil if no member holds the partition.
	Owner *Member
	// Committed has an Offset of -1 if there is no commit.
	Committed client.Offset
	// End is the offset that the next record will get, or -1 if Err says why that is not known.
	End int64
	Err error

	start int64 // of the log; read only if there is no commit
}

// Lag is the number of offsets that the group has yet to commit, if both ends are known.
func (p PartitionProgress) Lag() (lag int64, known bool) {
	if p.Committed.Offset < 0 || p.End < 0 {
		return 0, false
	}
	return p.End - p.Committed.Offset, true
}

// Backlog adds up the lags. A partition without a commit counts with all that it holds. A group that has neither
// commits nor partitions has no known backlog, since it may not have begun.
func (g GroupProgress) Backlog() (total int64, err error) {
	if g.Err == nil && len(g.Partitions) == 0 {
		return 0, errors.New("it has no commits and no partitions")
	}
	for _, p := range g.Partitions {
		lag, known := p.Lag()
		if !known {
			lag = p.End - p.start
		}
		total += max(lag, 0)
		err = cmp.Or(err, p.Err)
	}
	return total, cmp.Or(g.Err, err)
}

// DescribeProgress is [Admin.DescribeGroups] with offsets and lag.
func (a *Admin) DescribeProgress(ctx context.Context, ids ...string) []GroupProgress {
	groups := a.DescribeGroups(ctx, ids...)
	var found []string
	for _, group := range groups {
		if group.Err == nil {
			found = append(found, group.ID)
		}
	}
	commits := offsets.Fetch(ctx, a.client, found, offsets.FetchQuery{})

	progress := make([]GroupProgress, len(groups))
	var all, unread []client.TopicPartition
	for i, group := range groups {
		group.Err = cmp.Or(group.Err, commits[group.ID].Err)
		progress[i].Group = group
		if group.Err == nil {
			progress[i].Partitions = partitionsOf(group, commits[group.ID].Value)
		}
		for _, partition := range progress[i].Partitions {
			all = append(all, partition.TopicPartition)
			if partition.Committed.Offset < 0 {
				unread = append(unread, partition.TopicPartition)
			}
		}
	}

	// The ends are read after the commits, so that the lag of a running group is not negative.
	logs := a.readLogs(ctx, map[int64][]client.TopicPartition{offsets.Earliest: unread, offsets.Latest: all})
	for _, group := range progress {
		for i := range group.Partitions {
			partition := &group.Partitions[i]
			start := logs[offsets.Earliest][partition.TopicPartition]
			end := logs[offsets.Latest][partition.TopicPartition]
			partition.start = start.Value.Offset
			partition.End = end.Value.Offset
			partition.Err = cmp.Or(end.Err, start.Err)
			if partition.Err != nil {
				partition.End = -1
			}
		}
	}
	return progress
}

func partitionsOf(group Group, commits offsets.Commits) (partitions []PartitionProgress) {
	unowned := maps.Clone(commits)
	add := func(tp client.TopicPartition, owner *Member) {
		committed := commitIn(commits, tp)
		partitions = append(partitions, PartitionProgress{TopicPartition: tp, Owner: owner, Committed: committed})
		delete(unowned, tp)
	}
	members := slices.Clone(group.Members)
	slices.SortStableFunc(members, func(a, b Member) int { return cmp.Compare(len(b.Assignment), len(a.Assignment)) })
	for i, member := range members {
		for _, tp := range member.Assignment {
			add(tp, &members[i])
		}
	}
	for _, tp := range slices.SortedFunc(maps.Keys(unowned), client.TopicPartition.Compare) {
		add(tp, nil)
	}
	return partitions
}

// commitIn has -1 for a partition without a commit.
func commitIn(commits offsets.Commits, tp client.TopicPartition) client.Offset {
	if committed, ok := commits[tp]; ok {
		return committed
	}
	return client.Offset{Offset: -1, LeaderEpoch: -1}
}
