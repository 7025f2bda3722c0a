package copyjob

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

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
	}
}

// retention is 0 for a topic that deletes nothing by age, or that counts the age from the copy.
func (t targetTopic) retention() time.Duration {
	millis, err := strconv.ParseInt(t.settings["retention.ms"], 10, 64)
	deletes := strings.Contains(cmp.Or(t.settings["cleanup.policy"], "delete"), "delete")
	if err != nil || millis < 0 || millis > time.Now().UnixMilli() || !deletes ||
		t.settings[timestampType] == "LogAppendTime" {
		return 0
	}
	return time.Duration(max(millis, 1)) * time.Millisecond
}

// checkRetention looks at the first records that are still to copy, since retention deletes a log from its start.
func (p *plan) checkRetention(ctx context.Context, progress saved) error {
	byRetention := map[time.Duration][]client.TopicPartition{}
	next := move.Offsets{}
	for _, tp := range p.partitions() {
		value, _, _ := progress.find(p.key(tp))
		next[tp] = max(value.Next, p.spans[tp].Start)
		if value.Map == "" {
			next[tp] = p.spans[tp].From
		}
		if retention := p.route(tp.Topic).target.retention(); retention > 0 && next[tp] < p.spans[tp].Until {
			byRetention[retention] = append(byRetention[retention], tp)
		}
	}
	for retention, partitions := range byRetention {
		kept, err := p.job.Source.Locate(ctx, move.At(time.Now().Add(-retention)), partitions)
		if err != nil {
			return err
		}
		var first move.Offsets // Compaction may have left nothing at the offset that a log starts with.
		for _, tp := range partitions {
			if kept[tp] > next[tp] && first == nil {
				first, err = p.job.Source.Locate(ctx, 0, partitions)
				if err != nil {
					return err
				}
			}
			if expired := min(kept[tp], p.spans[tp].Until) - max(next[tp], first[tp]); expired > 0 {
				age := units.FormatMillis(retention.Milliseconds())
				return fmt.Errorf("up to %d records of %v are older than the retention.ms of %q on the target (%s), "+
					"which would delete them at once: raise it (--config retention.ms=-1 for a new topic), "+
					"or give --from-time -%s or --accept-expiry", expired, tp, p.route(tp.Topic).target.name, age, age)
			}
		}
	}
	return nil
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
