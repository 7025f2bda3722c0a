package consume

import (
	"time"

	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// Position is a place in a partition. The zero value is no place.
type Position struct {
	kind  positionKind
	value int64 // an offset, a time as ListOffsets takes it, or a duration
}

type positionKind int8

const (
	nowhere positionKind = iota
	atOffset
	atTime
	ago
	atCommit
)

// Beginning is the oldest record that the partition still has.
func Beginning() Position { return Position{kind: atTime, value: offsets.Earliest} }

// End is after the newest record. With [Config.ReadCommitted] it is before the first open transaction.
func End() Position { return Position{kind: atTime, value: offsets.Latest} }

// AtOffset is the record with that offset, or the first after it.
func AtOffset(offset int64) Position { return Position{kind: atOffset, value: offset} }

// AtTime is the first record that is no older than t, or else the [End].
func AtTime(t time.Time) Position { return Position{kind: atTime, value: max(t.UnixMilli(), 0)} }

// Ago is [AtTime] for that long before it is needed.
func Ago(d time.Duration) Position { return Position{kind: ago, value: int64(d)} }

// forNewPartition is where this reset starts a partition that has appeared since the consumer began. All its records
// are new, so none is left out for being before the end.
func (p Position) forNewPartition() Position {
	if p == End() {
		return Beginning()
	}
	return p.fixed()
}

// name describes a reset.
func (p Position) name() string {
	switch p {
	case Beginning():
		return "the start"
	case End():
		return "the end"
	default:
		return "the time of auto.offset.reset"
	}
}

// fixed reads the clock for a position that is relative to it.
func (p Position) fixed() Position {
	if p.kind == ago {
		return AtTime(time.Now().Add(-time.Duration(p.value)))
	}
	return p
}
