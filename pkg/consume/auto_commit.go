package consume

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

func (c *Consumer) autoCommits() bool { return c.config.AutoCommit && c.config.Group != "" }

// commitIfDue returns how long it is until the next automatic commit. One that fails is made up for by the next.
func (c *Consumer) commitIfDue() time.Duration {
	if !c.autoCommits() {
		return math.MaxInt64
	}
	if left := time.Until(c.nextAutoCommit); left > 0 {
		return left
	}
	interval := max(c.config.AutoCommitInterval, time.Millisecond)
	c.nextAutoCommit = time.Now().Add(interval)
	if len(c.commits) > 0 {
		return interval
	}
	// A member's commits do not expire, so it need not repeat them.
	request := c.newAutoCommit(c.subscription.mode == subscribed)
	if len(request.offsets) > 0 {
		request.done = func(err error) { c.locked(func() { c.noteAutoCommit(err) }) }
		c.commits <- request
	}
	return interval
}

// newAutoCommit leaves out partitions whose topic is gone, since a new topic of that name would get their offsets.
func (c *Consumer) newAutoCommit(onlyChanged bool) *commit {
	c.mu.Lock()
	defer c.mu.Unlock()
	request := &commit{offsets: offsets.Commits{}}
	for tp, part := range c.partitions {
		unchanged := part.position.Offset == part.committed
		if part.seeking || part.topicIsGone() || onlyChanged && unchanged {
			continue
		}
		request.offsets[tp] = part.nextOffset()
		request.partitions = append(request.partitions, part)
	}
	return request
}

// noteAutoCommit warns of the first of a run of failures. The caller holds c.mu.
func (c *Consumer) noteAutoCommit(err error) {
	if errors.Is(err, ErrNotAssigned) || c.lifetime.Err() != nil { // Losses have their own warning.
		return
	}
	if err != nil && !c.autoCommitFails {
		c.warn(fmt.Errorf("an automatic commit failed, so records may be read again: %w", err))
	}
	c.autoCommitFails = err != nil
}

// progress is how far a partition had been handed out, and committed, when it went away.
type progress struct {
	position  client.Offset
	committed int64
}

// rememberUncommitted reports whether any of the partitions has a position that the group lacks. Should it come back,
// it goes on from there. Otherwise a reader that is too slow for its group would get the same records for ever.
func (c *Consumer) rememberUncommitted(partitions []client.TopicPartition) (found bool) {
	for _, tp := range partitions {
		part := c.partitions[tp]
		if c.autoCommits() && part != nil && !part.seeking && !part.topicIsGone() &&
			part.position.Offset > part.committed {
			c.uncommitted[tp] = progress{position: part.position, committed: part.committed}
			found = true
		}
	}
	return found
}

// resumePosition returns the consumer's own earlier position, unless the group's commit has passed it or has been
// moved back on purpose. It forgets the position either way.
func (c *Consumer) resumePosition(part *partition) (client.Offset, bool) {
	earlier, known := c.uncommitted[part.TopicPartition]
	delete(c.uncommitted, part.TopicPartition)
	return earlier.position, known && earlier.committed <= part.committed && part.committed < earlier.position.Offset
}

// takeBackUncommitted keeps a lost partition from resuming after records that the caller wants again.
func (c *Consumer) takeBackUncommitted(tp client.TopicPartition, to Position) {
	earlier, known := c.uncommitted[tp]
	switch {
	case !known:
	case to.kind != atOffset:
		delete(c.uncommitted, tp)
	case to.value < earlier.position.Offset:
		earlier.position = client.Offset{Offset: to.value, LeaderEpoch: noEpoch}
		c.uncommitted[tp] = earlier
	}
}
