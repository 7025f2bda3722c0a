package backup

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// readGroups returns the consumer groups that have commits in the topics.
func (r *Run) readGroups(ctx context.Context, catalog move.Catalog) (groups []storedGroup, err error) {
	a := admin.New(r.Source.Client)
	listed, err := a.ListGroups(ctx, admin.GroupFilter{})
	if err != nil {
		return nil, err
	}
	if err := a.CheckGroupsVisible(ctx); err != nil {
		r.Notice(fmt.Sprint("the backup may lack some groups: ", err))
	}
	var ids []string
	for _, group := range listed {
		ids = append(ids, group.ID)
	}
	selected := map[client.TopicPartition]bool{}
	for _, tp := range catalog.Partitions() {
		selected[tp] = true
	}
	for _, described := range a.DescribeProgress(ctx, ids...) {
		commits, err := move.CommitsOf(described)
		if err != nil {
			return nil, fmt.Errorf("group %q: %w", described.ID, err)
		}
		maps.DeleteFunc(commits, func(tp client.TopicPartition, _ int64) bool { return !selected[tp] })
		group := storedGroupOf(described.ID, commits)
		if len(group.Offsets) > 0 {
			groups = append(groups, group)
		}
	}
	return groups, nil
}

// updateGroups keeps what the run has no news of: other topics, and groups that the cluster has lost since.
func (m *manifest) updateGroups(current []storedGroup) {
	byID := map[string]move.Offsets{}
	for _, group := range slices.Concat(m.Groups, current) {
		if byID[group.ID] == nil {
			byID[group.ID] = move.Offsets{}
		}
		maps.Copy(byID[group.ID], group.commits())
	}
	m.Groups = []storedGroup{}
	for id, commits := range byID {
		m.Groups = append(m.Groups, storedGroupOf(id, commits))
	}
	slices.SortFunc(m.Groups, func(a, b storedGroup) int { return cmp.Compare(a.ID, b.ID) })
}

func storedGroupOf(id string, commits move.Offsets) storedGroup {
	group := storedGroup{ID: id}
	for _, tp := range slices.SortedFunc(maps.Keys(commits), client.TopicPartition.Compare) {
		group.Offsets = append(group.Offsets, storedOffset{tp.Topic, tp.Partition, commits[tp]})
	}
	return group
}

func (g storedGroup) commits() move.Offsets {
	commits := move.Offsets{}
	for _, o := range g.Offsets {
		commits[client.TopicPartition{Topic: o.Topic, Partition: o.Partition}] = o.Offset
	}
	return commits
}
