package consume

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// validatePositions asks new leaders where the epoch of the last record read ends (KIP-320). If that is before the
// position, the records between are gone, and others may have their offsets.
func (c *Consumer) validatePositions() error {
	epochs := map[client.TopicPartition]int32{}
	l := c.newLookUp(func(part *partition) bool {
		needed := part.needsValidation() && part.leader != nil
		if needed {
			epochs[part.TopicPartition] = part.position.LeaderEpoch
		}
		return needed
	})
	ends := l.leaders.EpochEnds(c.lifetime, c.client, epochs)
	for tp, outcome := range ends {
		if errors.Is(outcome.Err, client.ErrUnsupported) { // Such a service cannot tell of a truncation.
			ends[tp] = each.Outcome[offsets.Found]{Value: offsets.Found{Offset: math.MaxInt64}}
		}
	}
	return c.settle(l, ends, c.onEpochEnd)
}

func (c *Consumer) onEpochEnd(part *partition, end offsets.Found) error {
	switch {
	case end.Offset < 0 || end.LeaderEpoch < 0:
		c.stats.Truncations++
		return c.reset(part, "the log was truncated, and the leader cannot say where")
	case end.Offset < part.position.Offset:
		c.stats.Truncations++
		message := fmt.Sprintf("the log was truncated to offset %d", end.Offset)
		err := &client.Error{Code: kafka.OffsetOutOfRange, Message: message}
		if c.config.Reset.kind == nowhere {
			return err
		}
		c.warn(part.wrap(fmt.Errorf("%w, and is read again from there", err)))
		c.moveTo(part, client.Offset{Offset: end.Offset, LeaderEpoch: end.LeaderEpoch}, fromLog)
	}
	part.validatedAt = part.leaderEpoch
	c.restart(part)
	return nil
}

// checkRanges lists both ends of the logs whose positions may lie outside them.
func (c *Consumer) checkRanges() error {
	l := c.newLookUp(func(part *partition) bool {
		return part.needsRange() && !part.needsValidation() && part.leader != nil
	})
	starts := l.leaders.List(c.lifetime, c.client, offsets.Query{Time: offsets.Earliest})
	ends := l.leaders.List(c.lifetime, c.client, offsets.Query{Time: offsets.Latest})
	return c.settle(l, ends, func(part *partition, end offsets.Found) error {
		start := starts[part.TopicPartition]
		if start.Err != nil {
			return start.Err
		}
		return c.onRange(part, start.Value.Offset, end.Offset)
	})
}

func (c *Consumer) onRange(part *partition, start, end int64) error {
	if at := part.position.Offset; start <= at && at <= end {
		refused := part.outOfRange
		c.moveTo(part, part.position, fromLog)
		if !refused {
			return nil
		}
		part.validatedAt = part.leaderEpoch
		message := fmt.Sprintf("the leader of %v lists offset %d, but refuses to fetch it", part.TopicPartition, at)
		return &client.Error{Code: kafka.OffsetNotAvailable, Message: message}
	}
	if c.leaderIsStale(part) {
		if c.readsToEnd() { // The end came from the same broker.
			delete(c.ends, part.TopicPartition)
			part.end = unknownEnd
		}
		message := fmt.Sprintf("broker %d leads %v in epoch %d, but epoch %d has been read already",
			part.leader.broker, part.TopicPartition, part.leaderEpoch, part.position.LeaderEpoch)
		return &client.Error{Code: kafka.UnknownLeaderEpoch, Message: message}
	}
	return c.reset(part, fmt.Sprintf("the offset is out of range: the log starts at %d and ends at %d", start, end))
}

// leaderIsStale is true for a leader from before the last record read, whose log may lack it only for that reason.
// If no newer one turns up within the API timeout, the commit's epoch is taken to come from another log.
func (c *Consumer) leaderIsStale(part *partition) bool {
	if part.leaderEpoch == noEpoch || part.position.LeaderEpoch <= part.leaderEpoch {
		return false
	}
	if part.staleSince.IsZero() {
		part.staleSince = time.Now()
	}
	return time.Since(part.staleSince) < c.config.Client.APITimeout
}

// reset moves a position that the log does not have to Config.Reset, or returns why it does not. A read to an end
// must not be cut short by a jump to the end, nor start elsewhere than at an offset that the caller chose.
func (c *Consumer) reset(part *partition, why string) error {
	err := &client.Error{Code: kafka.OffsetOutOfRange, Message: why}
	to := c.config.Reset
	if to.kind == nowhere || c.readsToEnd() && (part.origin == fromSeek || to == End()) {
		return err
	}
	c.stats.Resets++
	c.warn(part.wrap(fmt.Errorf("%w; reading goes on from %s, so records may be passed over or repeated", err, to.name())))
	c.seek(part, to.fixed())
	return nil
}
