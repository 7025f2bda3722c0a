package consume

import (
	"math"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
)

const (
	unknownEnd = -1
	noCommit   = -1
	noEpoch    = -1
)

// partition is the state of one assigned partition. If it is taken away and given back, or its topic is created
// again, it gets a new one. The consumer's lock guards it.
type partition struct {
	client.TopicPartition
	topicID         client.TopicID // zero if the cluster has none
	removed, paused bool
	trouble         error // why the last request for it failed

	// seeking is true until wanted has been looked up. From then on, position is the next record to hand out.
	seeking   bool
	wanted    Position
	position  client.Offset
	origin    origin
	committed int64 // the group's commit, as far as this consumer knows
	// outOfRange is true from a leader's refusal of the position until the log's range has been listed.
	outOfRange bool
	// staleSince is when a leader of an older epoch than the position's first lacked the position.
	staleSince time.Time

	end      int64 // where Config.Until is
	endEpoch int32 // the leader epoch in which that was listed
	finished bool

	leader        *fetcher // nil while there is none
	leaderEpoch   int32
	validatedAt   int32    // the leader epoch in which the position was last known to be in the log
	source        *fetcher // the leader, or the follower that it pointed to
	followerUntil time.Time
	// disowned is true if a fetch was refused for an unknown topic, and deleted if the metadata agrees.
	disowned, deleted bool

	// version changes whenever what has been fetched or looked up no longer applies.
	version int
	fetchState
}

// origin is where a position came from, for as long as no broker has shown that the log has it.
type origin int8

const (
	fromLog origin = iota
	fromCommit
	fromSeek
)

// fetchState is what has been learnt by fetching ahead of the position.
type fetchState struct {
	fetchFrom int64
	stopped   bool  // what was fetched ends in a failure, or at the end
	responded bool  // a response has covered the partition
	logEnd    int64 // as of that response
	withheld  bool  // that response was empty, although the log goes on
	gapTo     int64 // the log is known to have no batch from fetchFrom to here
}

// add returns the partitions that are new.
func (c *Consumer) add(partitions []client.TopicPartition, start Position) (added []client.TopicPartition) {
	for _, tp := range partitions {
		if c.partitions[tp] != nil {
			continue
		}
		part := &partition{
			TopicPartition: tp, committed: noCommit, end: math.MaxInt64, endEpoch: noEpoch, leaderEpoch: noEpoch,
		}
		if end, known := c.ends[tp]; known {
			part.end = end
		} else if c.readsToEnd() {
			part.end = unknownEnd
		}
		c.partitions[tp] = part
		c.unfinished++
		c.findLeader(part)
		c.seek(part, start)
		added = append(added, tp)
	}
	return added
}

func (c *Consumer) remove(partitions []client.TopicPartition) {
	for _, tp := range partitions {
		if part := c.partitions[tp]; part != nil {
			c.setFinished(part, true)
			c.stir(part)
			part.removed = true
			part.version++
			delete(c.partitions, tp)
		}
	}
}

func (c *Consumer) seek(part *partition, to Position) {
	if to.kind == atOffset {
		c.moveTo(part, client.Offset{Offset: to.value, LeaderEpoch: noEpoch}, fromSeek)
		return
	}
	part.seeking = true
	part.wanted = to
	c.restart(part)
}

func (c *Consumer) moveTo(part *partition, to client.Offset, from origin) {
	part.seeking = false
	part.position = to
	part.origin = from
	part.outOfRange = false
	part.staleSince = time.Time{}
	part.validatedAt = noEpoch
	c.restart(part)
}

// restart drops what was fetched ahead, and has fetching go on from the position.
func (c *Consumer) restart(part *partition) {
	c.stir(part)
	part.version++
	part.fetchState = fetchState{fetchFrom: part.position.Offset}
	c.checkFinished(part)
	if part.needsLookUp() {
		c.wantPositions.Raise()
	} else if part.source != nil {
		part.source.wake.Raise()
	}
}

// stir notes that a partition has changed.
func (c *Consumer) stir(part *partition) {
	c.calm = false
	if part.source != nil {
		part.source.stir()
	}
}

func (part *partition) needsLookUp() bool {
	return part.seeking || part.end == unknownEnd || part.needsValidation() || part.needsRange()
}

// needsValidation is true if the leader has changed since the last record read, and may have lost it.
func (part *partition) needsValidation() bool {
	last := part.position.LeaderEpoch
	return !part.seeking && last >= 0 && last < part.leaderEpoch && part.validatedAt != part.leaderEpoch
}

// needsRange is true if the position may lie outside the log. No fetch would tell that of one beyond the end.
func (part *partition) needsRange() bool {
	beyondEnd := part.origin != fromLog && part.end != unknownEnd && part.position.Offset > part.end
	return !part.seeking && (part.outOfRange || beyondEnd)
}

func (part *partition) fetchable() bool {
	return !part.paused && !part.stopped && !part.removed && !part.needsLookUp() && part.fetchFrom < part.end
}

func (c *Consumer) checkFinished(part *partition) {
	known := !part.seeking && part.end != unknownEnd && !part.needsRange()
	c.setFinished(part, known && part.position.Offset >= part.end)
}

func (c *Consumer) setFinished(part *partition, finished bool) {
	switch {
	case finished == part.finished:
		return
	case finished:
		c.unfinished--
	default:
		c.unfinished++
		c.member.reconciled = false
	}
	part.finished = finished
	if c.unfinished == 0 {
		c.wantMember.Raise()
		c.wantPoll.Raise()
	}
}

// fault pauses a partition, and has Poll say why.
func (c *Consumer) fault(part *partition, err error) {
	c.faults = append(c.faults, part.wrap(err))
	part.paused = true
	c.restart(part)
	c.wantPoll.Raise()
}

func (part *partition) wrap(err error) *PartitionError {
	failure := &PartitionError{TopicPartition: part.TopicPartition, Offset: part.position.Offset, Err: err}
	if part.seeking {
		failure.Offset = -1
	}
	return failure
}
