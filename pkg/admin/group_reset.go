package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// Selection names whole topics and single partitions.
type Selection struct {
	Topics     []string
	Partitions []client.TopicPartition
}

// OffsetReset moves the commits of a group that has no members. The group need not exist.
type OffsetReset struct {
	Group string
	// Selection, if empty, is all partitions that the group has committed, or else those of [ToOffsets].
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
	logs := a.readLogs(ctx, resets, results)
	for i, reset := range resets {
		for j := range results[i].Partitions {
			if p := &results[i].Partitions[j]; p.Err == nil {
				p.Err = reset.To.resolve(p, logs)
			}
		}
		if !reset.DryRun {
			a.commitReset(ctx, &results[i])
		}
	}
	return results
}

// resetScopes finds each reset's partitions and their commits.
func (a *Admin) resetScopes(ctx context.Context, resets []OffsetReset) []ResetGroup {
	var ids, topics []string
	for _, reset := range resets {
		ids, topics = append(ids, reset.Group), append(topics, reset.Topics...)
	}
	refusals := map[string]error{}
	for _, group := range a.DescribeGroups(ctx, ids...) {
		refusals[group.ID] = refuseActive(group)
	}
	commits := offsets.Fetch(ctx, a.client, slices.DeleteFunc(ids, func(id string) bool { return refusals[id] != nil }), offsets.FetchQuery{})
	layouts := a.layouts(ctx, topics)

	results := make([]ResetGroup, len(resets))
	for i, reset := range resets {
		results[i] = ResetGroup{Group: reset.Group, Err: cmp.Or(refusals[reset.Group], commits[reset.Group].Err)}
		if results[i].Err != nil {
			continue
		}
		committed := commits[reset.Group].Value
		selected := reset.orAll(committed).expand(layouts)
		for _, tp := range slices.SortedFunc(maps.Keys(selected), client.TopicPartition.Compare) {
			p := ResetPartition{TopicPartition: tp, From: -1, Wanted: -1, To: -1, Err: selected[tp]}
			if at, ok := committed[tp]; ok {
				p.From = at.Offset
			}
			results[i].Partitions = append(results[i].Partitions, p)
		}
	}
	return results
}

func refuseActive(group Group) error {
	switch {
	case errors.Is(group.Err, kafka.GroupIdNotFound):
		return nil
	case group.Err == nil && group.State != GroupEmpty:
		return &client.Error{Code: kafka.NonEmptyGroup,
			Message: fmt.Sprintf("Assignments can only be reset if the group '%s' is inactive, but the current state is %s.", group.ID, group.State)}
	default:
		return group.Err
	}
}

func (r OffsetReset) orAll(committed offsets.Commits) Selection {
	switch {
	case len(r.Topics)+len(r.Partitions) > 0:
		return r.Selection
	case r.To.kind == toOffsets:
		return Selection{Partitions: slices.Collect(maps.Keys(r.To.offsets))}
	default:
		return Selection{Partitions: slices.Collect(maps.Keys(committed))}
	}
}

type layouts = map[string]each.Outcome[[]client.PartitionMetadata]

func (a *Admin) layouts(ctx context.Context, topics []string) layouts {
	return each.Retry(ctx, a.client, topics, func(ctx context.Context, names []string, report each.Report[string, []client.PartitionMetadata]) error {
		metadata, err := a.client.Metadata(ctx, client.MetadataQuery{Topics: names})
		for _, topic := range metadata.Topics {
			report(topic.Name, topic.Partitions, topic.Err)
		}
		return err
	})
}

// expand returns the selected partitions. A topic that could not be listed is its partition -1, with the reason.
func (s Selection) expand(known layouts) map[client.TopicPartition]error {
	selected := map[client.TopicPartition]error{}
	for _, tp := range s.Partitions {
		selected[tp] = nil
	}
	for _, name := range s.Topics {
		if err := known[name].Err; err != nil {
			selected[client.TopicPartition{Topic: name, Partition: -1}] = err
		}
		for _, p := range known[name].Value {
			selected[client.TopicPartition{Topic: name, Partition: p.ID}] = nil
		}
	}
	return selected
}

// readLogs asks once for each position that any of the resets needs.
func (a *Admin) readLogs(ctx context.Context, resets []OffsetReset, scopes []ResetGroup) logPositions {
	wanted := map[int64][]client.TopicPartition{}
	for i, reset := range resets {
		for _, p := range scopes[i].Partitions {
			for _, at := range reset.To.needs() {
				if p.Err == nil {
					wanted[at] = append(wanted[at], p.TopicPartition)
				}
			}
		}
	}
	logs := logPositions{}
	for _, at := range slices.Sorted(maps.Keys(wanted)) { // The ends come before the times, so that no new record is skipped.
		logs[at] = offsets.List(ctx, a.client, wanted[at], offsets.Query{Time: at})
	}
	return logs
}

func (a *Admin) commitReset(ctx context.Context, group *ResetGroup) {
	targets := offsets.Commits{}
	for _, p := range group.Partitions {
		if p.Err == nil {
			targets[p.TopicPartition] = client.Offset{Offset: p.To, LeaderEpoch: -1}
		}
	}
	outcomes := each.Retry(ctx, a.client, slices.Collect(maps.Keys(targets)),
		func(ctx context.Context, all []client.TopicPartition, report each.Report[client.TopicPartition, done]) error {
			failed, err := offsets.Commit(ctx, a.client, client.GroupMember{Group: group.Group}, targets)
			for _, tp := range all {
				report(tp, done{}, cmp.Or(err, failed[tp]))
			}
			return nil
		})
	for i := range group.Partitions {
		p := &group.Partitions[i]
		p.Err = cmp.Or(p.Err, outcomes[p.TopicPartition].Err)
	}
}
