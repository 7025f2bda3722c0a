package admin

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// OffsetTarget is where a reset puts a group. The zero value is [ToCurrent].
type OffsetTarget struct {
	kind    targetKind
	value   int64 // an offset, a shift, or a time as ListOffsets takes it
	offsets map[client.TopicPartition]int64
}

type targetKind int8

const (
	toCurrent targetKind = iota
	toTime
	toOffset
	toOffsets
	toPlan
	shiftBy
)

// ToCurrent keeps each commit, even one that the log no longer has. A partition without one gets its end.
func ToCurrent() OffsetTarget { return OffsetTarget{} }

// ToEarliest is each partition's oldest record.
func ToEarliest() OffsetTarget { return OffsetTarget{kind: toTime, value: offsets.Earliest} }

// ToLatest is each partition's end.
func ToLatest() OffsetTarget { return OffsetTarget{kind: toTime, value: offsets.Latest} }

// ToTime is the first record that is no older than t, or else the end.
func ToTime(t time.Time) OffsetTarget {
	return OffsetTarget{kind: toTime, value: max(t.UnixMilli(), 0)}
}

// ToOffset is the same offset in every partition.
func ToOffset(offset int64) OffsetTarget { return OffsetTarget{kind: toOffset, value: offset} }

// ToOffsets gives each partition an offset of its own.
func ToOffsets(each map[client.TopicPartition]int64) OffsetTarget {
	return OffsetTarget{kind: toOffsets, offsets: each}
}

// ToPlan is [ToOffsets] as kafka-consumer-groups has it under --from-file: every one of the partitions is reset,
// whatever the reset's Selection. If something selected does not exist, none is.
func ToPlan(plan map[client.TopicPartition]int64) OffsetTarget {
	return OffsetTarget{kind: toPlan, offsets: plan}
}

// ShiftBy moves each commit forward, or back if n is negative.
func ShiftBy(n int64) OffsetTarget { return OffsetTarget{kind: shiftBy, value: n} }

func (t OffsetTarget) needs() []int64 {
	if t.kind == toTime && t.value >= 0 {
		return []int64{offsets.Earliest, offsets.Latest, t.value}
	}
	return []int64{offsets.Earliest, offsets.Latest}
}

// resolveAll resolves the partitions that have no error yet.
func (t OffsetTarget) resolveAll(partitions []ResetPartition, logs logPositions) {
	for i := range partitions {
		if p := &partitions[i]; p.Err == nil {
			p.Err = t.resolve(p, logs)
		}
	}
}

// resolve fills in p's Wanted and To.
func (t OffsetTarget) resolve(p *ResetPartition, logs logPositions) error {
	start, end := logs[offsets.Earliest][p.TopicPartition], logs[offsets.Latest][p.TopicPartition]
	if t.kind == toCurrent && p.From >= 0 {
		p.Wanted = p.From
		p.To = p.From
		return nil
	}
	if err := cmp.Or(start.Err, end.Err); err != nil {
		return err
	}

	switch t.kind {
	case toCurrent:
		p.To = end.Value.Offset
		return nil
	case toTime:
		found := logs[t.value][p.TopicPartition]
		p.Wanted = found.Value.Offset
		p.To = found.Value.Offset
		if p.To < 0 {
			p.To = end.Value.Offset
		}
		return found.Err
	case toOffset:
		p.Wanted = t.value
	case toOffsets, toPlan:
		wanted, listed := t.offsets[p.TopicPartition]
		if !listed {
			return fmt.Errorf("no offset is given for %v", p.TopicPartition)
		}
		p.Wanted = wanted
	case shiftBy:
		if p.From < 0 {
			return fmt.Errorf("cannot shift %v, since the group has no commit there", p.TopicPartition)
		}
		p.Wanted = p.From + min(t.value, math.MaxInt64-p.From)
	}
	p.To = min(max(p.Wanted, start.Value.Offset), end.Value.Offset)
	return nil
}
