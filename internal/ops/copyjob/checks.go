package copyjob

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/internal/units"
	"github.com/kgo-cli/kgo/pkg/client"
)

const afresh = "start afresh with another --job"

// checkTargets refuses the topics that would not keep what is copied as it is.
func (p *plan) checkTargets(ctx context.Context, progress saved) error {
	j := p.job
	var refusals []error
	for _, r := range p.routes {
		if r.target.partitions != r.source.Partitions && !j.Repartition {
			refusals = append(refusals, fmt.Errorf("topic %q has %d partitions on the target, and %q has %d: "+
				"make them the same, or give --repartition to hash the keys anew",
				r.target.name, r.target.partitions, r.source.Name, r.source.Partitions))
		}
		if r.target.settings[timestampType] == "LogAppendTime" && !j.AcceptNewTimestamps {
			refusals = append(refusals, fmt.Errorf("topic %q on the target stamps its own times (%s=LogAppendTime): "+
				"change that, or give --accept-new-timestamps", r.target.name, timestampType))
		}
	}
	if !j.AcceptExpiry {
		refusals = append(refusals, p.checkRetention(ctx, progress))
	}
	return errors.Join(refusals...)
}

// warn says why a copy that succeeds may still leave the target unlike its source.
func (p *plan) warn(states map[client.TopicPartition]*partitionState) {
	j := p.job
	if hidden := move.HiddenRecords(p.spans); hidden != "" && !j.follows() {
		j.Notice(hidden)
	}
	for _, r := range p.routes {
		appends := slices.ContainsFunc(r.source.List(), func(tp client.TopicPartition) bool {
			state := states[tp]
			return state.committed == nil && state.oldKey == state.key && state.value.TargetNext > 0
		})
		if appends && j.Filter == "" {
			j.Notice(fmt.Sprintf("topic %q on the target has had records that are not from job %q, which adds to them",
				r.target.name, j.Name))
		}
		if kept := bytesKept(r.target.settings); kept < bytesKept(r.source.Settings) && !j.AcceptExpiry {
			j.Notice(fmt.Sprintf("topic %q on the target keeps less than its source (retention.bytes is %s), "+
				"and may delete what is copied", r.target.name, units.FormatBytes(kept)))
		}
	}
}

// resume returns the state that each partition goes on from.
func (p *plan) resume(
	ctx context.Context, partitions []client.TopicPartition, progress saved, spans map[client.TopicPartition]move.Span,
) (map[client.TopicPartition]*partitionState, error) {
	j := p.job
	ends, err := p.targetEnds(ctx, partitions)
	if err != nil {
		return nil, err
	}
	states := map[client.TopicPartition]*partitionState{}
	var gaps []error
	for _, tp := range partitions {
		state := &partitionState{key: p.key(tp)}
		states[tp] = state
		end := ends[client.TopicPartition{Topic: state.key.Target, Partition: tp.Partition}]
		value, oldKey, found := progress.find(state.key)
		state.oldKey = oldKey
		if !found {
			state.value = progressValue{
				versioned: versioned{formatVersion}, Filter: j.Filter, Repartitioned: j.Repartition,
				Progress: spans[tp].Begin(), TargetNext: end, Map: rand.Text()[:16],
			}
			continue
		}
		if err := j.checkSameCommand(tp, value); err != nil {
			return nil, err
		}
		state.value = value
		if oldKey == state.key {
			state.committed = new(value.Progress)
		}
		if end < value.TargetNext {
			return nil, lostByTarget(state, end)
		}
		state.runs, err = unpack(value.Runs)
		if err == nil {
			err = state.value.Resume(tp, spans[tp], j.AcceptGap, afresh)
		}
		if _, isGap := errors.AsType[*move.GapError](err); isGap {
			gaps = append(gaps, err)
		} else if err != nil {
			return nil, fmt.Errorf("job %q: %w", j.Name, err)
		}
	}
	return states, errors.Join(gaps...)
}

func (j *Job) checkSameCommand(tp client.TopicPartition, value progressValue) error {
	switch {
	case value.Filter != j.Filter:
		return fmt.Errorf("job %q has copied %v with other filters than these: %s", j.Name, tp, afresh)
	case value.Repartitioned != j.Repartition:
		return fmt.Errorf("job %q has copied %v with another choice of --repartition: %s", j.Name, tp, afresh)
	default:
		return nil
	}
}

// targetEnds leaves out the partitions that do not exist, and all under Repartition, where no offsets are kept.
func (p *plan) targetEnds(ctx context.Context, sources []client.TopicPartition) (move.Offsets, error) {
	var targets []client.TopicPartition
	for _, tp := range sources {
		if t := p.route(tp.Topic).target; t.exists && tp.Partition < t.partitions && !p.job.Repartition {
			targets = append(targets, client.TopicPartition{Topic: t.name, Partition: tp.Partition})
		}
	}
	return p.job.Target.Locate(ctx, move.HighWatermark, targets)
}

func lostByTarget(p *partitionState, end int64) error {
	return fmt.Errorf("%s-%d on the target ends at offset %d, and job %q had written it up to %d: "+
		"it has lost records, or was created again; %s",
		p.key.Target, p.key.Partition, end, p.key.Job, p.value.TargetNext, afresh)
}
