package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// OffsetReset moves the commits of a group that has no members. The group need not exist.
type OffsetReset struct {
	Group string
	// Selection, if empty, is all partitions that the group has committed, or else those of [ToOffsets].
	// It does not narrow [ToPlan].
	Selection
	To OffsetTarget
	// DryRun works the offsets out, and commits nothing.
	DryRun bool
}

// ResetGroup is the outcome of one [OffsetReset]. If Err is set, nothing was changed.
type ResetGroup struct {
	Group      string
	Partitions []ResetPartition // sorted; a topic that cannot be listed stands as its partition -1
	Err        error
}

// ResetPartition is one partition's move, or says in Err why there is none.
type ResetPartition struct {
	client.TopicPartition
	// From is -1 if there was no commit. To is Wanted, or the nearest offset that the log has.
	// Wanted is -1 if no record is as new as the time asked for, or if [ToCurrent] finds no commit.
	From, Wanted, To int64
	Err              error
}

// ResetOffsets returns one outcome for each reset, in their order. The error of a group with members is
// kafka.NonEmptyGroup.
func (a *Admin) ResetOffsets(ctx context.Context, resets ...OffsetReset) []ResetGroup {
	results := a.resetScopes(ctx, resets)
	logs := a.readLogs(ctx, positionsNeeded(resets, results))
	for i, reset := range resets {
		reset.To.resolveAll(results[i].Partitions, logs)
		a.finishReset(ctx, reset, &results[i])
	}
	return results
}

// resetScopes finds each reset's partitions and their commits.
func (a *Admin) resetScopes(ctx context.Context, resets []OffsetReset) []ResetGroup {
	var ids, topics []string
	for _, reset := range resets {
		ids = append(ids, reset.Group)
		topics = append(topics, reset.Topics...)
	}
	refusals := map[string]error{}
	for _, group := range a.DescribeGroups(ctx, ids...) {
		refusals[group.ID] = refuseActive(group)
	}
	inactive := slices.DeleteFunc(ids, func(id string) bool { return refusals[id] != nil })
	commits := offsets.Fetch(ctx, a.client, inactive, offsets.FetchQuery{})
	known := a.listPartitions(ctx, topics)
	checkVisible := sync.OnceValue(func() error { return a.CheckTopicsVisible(ctx) })

	results := make([]ResetGroup, len(resets))
	for i, reset := range resets {
		results[i] = ResetGroup{Group: reset.Group, Err: cmp.Or(refusals[reset.Group], commits[reset.Group].Err)}
		if results[i].Err == nil && reset.To.kind == toPlan {
			results[i].Err = a.checkExists(ctx, reset.Selection)
		}
		if results[i].Err != nil {
			continue
		}
		committed := commits[reset.Group].Value
		selected := reset.scope(committed).expand(known)
		// A coordinator leaves out the commits in topics that the client may not describe.
		if len(selected) == 0 && checkVisible() != nil {
			results[i].Err = fmt.Errorf("group %q shows no commits, but %w", reset.Group, checkVisible())
		}
		results[i].Partitions = unresolved(selected, committed)
	}
	return results
}

// unresolved returns the selected partitions with their present commits, sorted, but with no new offsets yet.
func unresolved(selected map[client.TopicPartition]error, commits offsets.Commits) (partitions []ResetPartition) {
	for _, tp := range slices.SortedFunc(maps.Keys(selected), client.TopicPartition.Compare) {
		from := commitIn(commits, tp).Offset
		partitions = append(partitions, ResetPartition{TopicPartition: tp, From: from, Wanted: -1, To: -1, Err: selected[tp]})
	}
	return partitions
}

// planReset works out the new offsets of the partitions in a reset's Selection, whatever the group's type and state.
func (a *Admin) planReset(ctx context.Context, reset OffsetReset, commits offsets.Commits) []ResetPartition {
	plan := unresolved(reset.expand(a.listPartitions(ctx, reset.Topics)), commits)
	a.resolveReset(ctx, reset, plan)
	return plan
}

// resolveReset reads the logs for one reset, and fills in its partitions' new offsets.
func (a *Admin) resolveReset(ctx context.Context, reset OffsetReset, partitions []ResetPartition) {
	logs := a.readLogs(ctx, positionsNeeded([]OffsetReset{reset}, []ResetGroup{{Partitions: partitions}}))
	reset.To.resolveAll(partitions, logs)
}

func refuseActive(group Group) error {
	switch {
	case errors.Is(group.Err, kafka.GroupIdNotFound):
		return nil
	case group.Err == nil && group.State != GroupEmpty:
		return &client.Error{Code: kafka.NonEmptyGroup, Message: fmt.Sprintf(
			"Assignments can only be reset if the group '%s' is inactive, but the current state is %s.",
			group.ID, group.State)}
	default:
		return group.Err
	}
}

func (r OffsetReset) scope(committed offsets.Commits) Selection {
	switch {
	case r.To.kind == toPlan, r.To.kind == toOffsets && r.empty():
		return Selection{Partitions: slices.Collect(maps.Keys(r.To.offsets))}
	case r.empty():
		return Selection{Partitions: slices.Collect(maps.Keys(committed))}
	default:
		return r.Selection
	}
}

func positionsNeeded(resets []OffsetReset, scopes []ResetGroup) map[int64][]client.TopicPartition {
	wanted := map[int64][]client.TopicPartition{}
	for i, reset := range resets {
		for _, at := range reset.To.needs() {
			for _, p := range scopes[i].Partitions {
				if p.Err == nil {
					wanted[at] = append(wanted[at], p.TopicPartition)
				}
			}
		}
	}
	return wanted
}

// finishReset commits the group's new offsets, unless the Admin or the reset is a dry run.
func (a *Admin) finishReset(ctx context.Context, reset OffsetReset, group *ResetGroup) {
	if a.dryRun {
		a.checkCommit(ctx, group)
	} else if !reset.DryRun {
		a.commitReset(ctx, group)
	}
}

func (a *Admin) commitReset(ctx context.Context, group *ResetGroup) {
	targets := offsets.Commits{}
	for _, p := range group.Partitions {
		if p.Err == nil {
			targets[p.TopicPartition] = client.Offset{Offset: p.To, LeaderEpoch: -1}
		}
	}
	commit := func(ctx context.Context, pending []client.TopicPartition, report changeReport) error {
		commits := make(offsets.Commits, len(pending))
		for _, tp := range pending {
			commits[tp] = targets[tp]
		}
		failed, err := offsets.Commit(ctx, a.client, client.GroupMember{Group: group.Group}, commits)
		for _, tp := range pending {
			report(tp, done{}, cmp.Or(err, failed[tp]))
		}
		return nil
	}
	outcomes := each.Retry(ctx, a.client, slices.Collect(maps.Keys(targets)), commit)
	for i := range group.Partitions {
		p := &group.Partitions[i]
		p.Err = cmp.Or(p.Err, failureOf(outcomes[p.TopicPartition]))
	}
}
