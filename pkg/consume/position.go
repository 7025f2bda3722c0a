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
func Beginning() Position { return Position{atTime, offsets.Earliest} }

// End is after the newest record. With [Config.ReadCommitted] it is before the first open transaction.
func End() Position { return Position{atTime, offsets.Latest} }

// AtOffset is the record with that offset, or the first after it.
func AtOffset(offset int64) Position { return Position{atOffset, offset} }

// AtTime is the first record that is no older than t, or else the [End].
func AtTime(t time.Time) Position { return Position{atTime, max(t.UnixMilli(), 0)} }

// Ago is [AtTime] for that long before it is needed.
func Ago(d time.Duration) Position { return Position{ago, int64(d)} }

// fixed reads the clock for a position that is relative to it.
func (p Position) fixed() Position {
	if p.kind == ago {
		return AtTime(time.Now().Add(-time.Duration(p.value)))
	}
	return p
}
