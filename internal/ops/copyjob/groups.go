package copyjob

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// GroupResult says where a group now is on the target, or in Err why it was not set.
type GroupResult struct {
	Group      string        `json:"group"`
	Partitions []GroupOffset `json:"partitions"`
	Error      string        `json:"error,omitempty"`
	Err        error         `json:"-"`
}

// GroupOffset is a group's place in one partition of the target.
type GroupOffset struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	// Source is the group's commit there, and Target the offset of the same record.
	Source int64 `json:"source"`
	Target int64 `json:"target"`
	// Before is the commit that the target had, or -1. The group is left there if that is not before Target.
	Before int64 `json:"before"`

	progress   progressValue
	translated bool
}

type groupCommits struct {
	group   string
	offsets move.Offsets
	err     error
}

func (j *Job) readCommits(ctx context.Context) (all []groupCommits) {
	for _, group := range j.Groups {
		offsets, err := j.Source.Commits(ctx, group)
		all = append(all, groupCommits{group: group, offsets: offsets, err: err})
	}
	return all
}

// CheckGroups says after [Job.Plan] which groups a run could not set, as far as that can be told before it.
func (j *Job) CheckGroups(ctx context.Context) []GroupResult {
	results := []GroupResult{}
	for _, commits := range j.readCommits(ctx) {
		err := commits.err
		if err == nil && len(j.plan.copied(commits.offsets)) == 0 {
			err = errNoCommits
		}
		if err == nil {
			err = refuseActive(j.plan.admin.DescribeGroups(ctx, commits.group)[0])
		}
		results = append(results, GroupResult{Group: commits.group, Partitions: []GroupOffset{}})
		results[len(results)-1].fail(err)
	}
	return results
}

var errNoCommits = errors.New("it has no commits in these topics on the source")

func (g *GroupResult) fail(err error) {
	if err != nil && g.Err == nil {
		g.Err = err
		g.Error = err.Error()
	}
}

// copied returns those of the partitions that the job copies, in order.
func (p *plan) copied(commits move.Offsets) []client.TopicPartition {
	partitions := slices.SortedFunc(maps.Keys(commits), client.TopicPartition.Compare)
	return slices.DeleteFunc(partitions, func(tp client.TopicPartition) bool {
		_, planned := p.spans[tp]
		return !planned
	})
}

// setGroups moves each group forward to the records that it would read next. With onlyLook it changes nothing.
func (j *Job) setGroups(ctx context.Context, p *plan, all []groupCommits, onlyLook bool) []GroupResult {
	results := make([]GroupResult, len(all))
	if len(all) == 0 {
		return results
	}
	progress, err := j.readProgress(ctx)
	for i, commits := range all {
		results[i] = GroupResult{Group: commits.group, Partitions: []GroupOffset{}}
		results[i].fail(errors.Join(commits.err, err))
		if results[i].Err == nil {
			results[i].fail(p.listOffsets(&results[i], commits.offsets, progress))
		}
	}
	err = j.translate(ctx, results)
	for i := range results {
		results[i].fail(err)
		if results[i].Err == nil {
			results[i].fail(p.commit(ctx, &results[i], onlyLook))
		} else {
			results[i].Partitions = []GroupOffset{}
		}
	}
	return results
}

func (p *plan) listOffsets(g *GroupResult, commits move.Offsets, progress saved) error {
	for _, tp := range p.copied(commits) {
		key := p.key(tp)
		value, _, found := progress.find(key)
		if !found || commits[tp] > value.Next {
			return fmt.Errorf("it is ahead of the copy: at offset %d of %v, which is copied up to %d",
				commits[tp], tp, value.Next)
		}
		g.Partitions = append(g.Partitions, GroupOffset{
			Topic: key.Target, Partition: tp.Partition, Source: commits[tp], Before: -1, progress: value,
		})
	}
	if len(g.Partitions) == 0 {
		return errNoCommits
	}
	return nil
}

// translate keeps only one chunk of a map in memory at a time.
func (j *Job) translate(ctx context.Context, groups []GroupResult) error {
	byMap := map[string][]*GroupOffset{}
	var chunked []progressValue
	for _, g := range groups {
		for i := range g.Partitions {
			offset := &g.Partitions[i]
			byMap[offset.progress.Map] = append(byMap[offset.progress.Map], offset)
			open, err := unpack(offset.progress.Runs)
			if err != nil {
				return fmt.Errorf("the job's progress: %w", err)
			}
			if len(open) == 0 || offset.Source < open[0].Source {
				chunked = append(chunked, offset.progress)
			}
		}
	}
	lookUp := func(name string, packed []byte) error {
		runs, err := unpack(packed)
		for _, offset := range byMap[name] {
			if !offset.translated {
				offset.Target, offset.translated = runs.translate(offset.Source)
			}
		}
		return err
	}
	if err := j.readChunks(ctx, chunked, lookUp); err != nil {
		return err
	}
	for name, offsets := range byMap {
		_ = lookUp(name, offsets[0].progress.Runs) // These were unpacked above.
		for _, offset := range offsets {
			if !offset.translated {
				offset.Target = offset.progress.TargetNext
			}
		}
	}
	return nil
}

func refuseActive(group admin.Group) error {
	switch {
	case errors.Is(group.Err, kafka.GroupIdNotFound):
		return nil
	case group.Err == nil && group.State != admin.GroupEmpty:
		return errors.New("it is active on the target: stop its members there")
	default:
		return group.Err
	}
}

func (p *plan) commit(ctx context.Context, g *GroupResult, onlyLook bool) error {
	described := p.admin.DescribeProgress(ctx, g.Group)[0]
	before, err := move.CommitsOf(described)
	if err != nil {
		return err
	}
	forward := move.Offsets{}
	for i := range g.Partitions {
		offset := &g.Partitions[i]
		tp := client.TopicPartition{Topic: offset.Topic, Partition: offset.Partition}
		if at, committed := before[tp]; committed {
			offset.Before = at
		}
		if offset.Before < offset.Target {
			forward[tp] = offset.Target
		}
	}
	if onlyLook {
		return nil
	}
	if err := refuseActive(described.Group); err != nil || len(forward) == 0 {
		return err
	}
	reset := p.admin.ResetOffsets(ctx, admin.OffsetReset{Group: g.Group, To: admin.ToOffsets(forward)})[0]
	for _, partition := range reset.Partitions {
		if partition.Err != nil {
			return fmt.Errorf("%v: %w", partition.TopicPartition, partition.Err)
		}
		if partition.To != partition.Wanted {
			return fmt.Errorf("the target no longer has its next record, at offset %d of %v, so it is at %d",
				partition.Wanted, partition.TopicPartition, partition.To)
		}
	}
	return reset.Err
}
