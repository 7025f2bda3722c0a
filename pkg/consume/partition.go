package consume

import (
	"math"

	"github.com/kgo-cli/kgo/pkg/client"
)

const unknownEnd = -1

// partition is one spell of reading a partition. If it is taken away and given back, that is a new one.
type partition struct {
	client.TopicPartition
	removed, paused bool

	// seeking is true until wanted has been looked up. From then on, position is the next record to hand out.
	seeking  bool
	wanted   Position
	position client.Offset
	end      int64 // where Config.Until is
	finished bool

	leader      *link // nil while there is none
	leaderEpoch int32
	source      *link // the leader, or the follower that it pointed to
	checkedAt   int32 // the leader epoch under which the position was last known to be in the log

	// version changes whenever what has been fetched or looked up no longer applies.
	version   int
	fetchFrom int64
	halted    bool // what was fetched ends in a failure, or at the end
}

// add returns the partitions that are new.
func (c *Consumer) add(partitions []client.TopicPartition, start Position) (added []client.TopicPartition) {
	for _, tp := range partitions {
		if c.partitions[tp] != nil {
			continue
		}
		part := &partition{TopicPartition: tp, end: math.MaxInt64, leaderEpoch: -1}
		if end, known := c.ends[tp]; known {
			part.end = end
		} else if c.config.Until.kind != nowhere {
			part.end = unknownEnd
		}
		c.partitions[tp], added = part, append(added, tp)
		c.unfinished++
		c.place(part)
		c.seek(part, start)
	}
	return added
}

func (c *Consumer) remove(partitions []client.TopicPartition) {
	for _, tp := range partitions {
		if part := c.partitions[tp]; part != nil {
			c.setFinished(part, true)
			part.removed = true
			part.version++
			delete(c.partitions, tp)
		}
	}
}

func (c *Consumer) seek(part *partition, to Position) {
	part.seeking, part.wanted = true, to
	if to.kind == atOffset {
		c.moveTo(part, client.Offset{Offset: to.value, LeaderEpoch: -1})
		return
	}
	c.setFinished(part, false)
	c.rewind(part)
}

func (c *Consumer) moveTo(part *partition, to client.Offset) {
	part.seeking, part.position, part.checkedAt = false, to, -1
	c.checkFinished(part)
	c.rewind(part)
}

// rewind drops what was fetched ahead, and has fetching go on from the position.
func (c *Consumer) rewind(part *partition) {
	part.version++
	part.fetchFrom, part.halted = part.position.Offset, false
	if part.needsLookUp() {
		c.wantPositions.Raise()
	} else if part.source != nil {
		part.source.wake.Raise()
	}
}

func (part *partition) needsLookUp() bool {
	return part.seeking || part.end == unknownEnd || part.needsCheck()
}

// needsCheck is true if the leader has changed since the last record read, and may have lost it.
func (part *partition) needsCheck() bool {
	last := part.position.LeaderEpoch
	return !part.seeking && last >= 0 && last < part.leaderEpoch && part.checkedAt != part.leaderEpoch
}

func (part *partition) fetchable() bool {
	return !part.paused && !part.halted && !part.needsLookUp() && part.fetchFrom < part.end
}

func (c *Consumer) checkFinished(part *partition) {
	c.setFinished(part, !part.seeking && part.end != unknownEnd && part.position.Offset >= part.end)
}

func (c *Consumer) setFinished(part *partition, finished bool) {
	switch {
	case finished && !part.finished:
		c.unfinished--
		c.wantPoll.Raise()
	case !finished && part.finished:
		c.unfinished++
	}
	part.finished = finished
}

// fault pauses a partition, and has Poll say why.
func (c *Consumer) fault(part *partition, err error) {
	failure := &PartitionError{part.TopicPartition, part.position.Offset, err}
	if part.seeking {
		failure.Offset = -1
	}
	part.paused, c.faults = true, append(c.faults, failure)
	c.rewind(part)
	c.wantPoll.Raise()
}
