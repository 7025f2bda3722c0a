package consume

import (
	"errors"
	"fmt"

	"github.com/kgo-cli/kgo/pkg/client"
)

// ErrNotAssigned is the error of a seek, pause or commit of a partition that the consumer does not have.
var ErrNotAssigned = errors.New("the partition is not assigned to this consumer")

// Seek makes to the next place that the partitions are read from. Of a partition that was lost it returns
// [ErrNotAssigned], and still takes back the records from there on, should the partition return.
func (c *Consumer) Seek(to Position, partitions ...client.TopicPartition) error {
	if to.kind == nowhere || to.kind == atOffset && to.value < 0 {
		return errors.New("a seek needs a position, and an offset cannot be negative")
	}
	to = to.fixed()
	err := c.change(partitions, func(part *partition) { c.seek(part, to) })
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, tp := range partitions {
		c.takeBackUncommitted(tp, to)
	}
	return err
}

// Pause stops the partitions' records, and frees what was fetched of them. A pause ends with the assignment.
func (c *Consumer) Pause(partitions ...client.TopicPartition) error {
	return c.setPaused(partitions, true)
}

// Resume undoes Pause.
func (c *Consumer) Resume(partitions ...client.TopicPartition) error {
	return c.setPaused(partitions, false)
}

func (c *Consumer) setPaused(partitions []client.TopicPartition, paused bool) error {
	return c.change(partitions, func(part *partition) {
		if part.paused != paused {
			part.paused = paused
			c.restart(part)
		}
	})
}

// change applies to all of the partitions, or to none.
func (c *Consumer) change(partitions []client.TopicPartition, apply func(*partition)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, tp := range partitions {
		if c.partitions[tp] == nil {
			return fmt.Errorf("%v: %w", tp, ErrNotAssigned)
		}
	}
	for _, tp := range partitions {
		apply(c.partitions[tp])
	}
	return nil
}

// Positions returns the offset of each partition's next record: what Commit would commit. A partition whose
// position is still being looked up is absent. It may be called from any goroutine.
func (c *Consumer) Positions() map[client.TopicPartition]client.Offset {
	c.mu.Lock()
	defer c.mu.Unlock()
	positions := make(map[client.TopicPartition]client.Offset, len(c.partitions))
	for tp, part := range c.partitions {
		if !part.seeking {
			positions[tp] = part.nextOffset()
		}
	}
	return positions
}

// Ends returns where [Config.Until] is in each assigned partition for which that has been looked up. It may be called
// from any goroutine.
func (c *Consumer) Ends() map[client.TopicPartition]int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	ends := map[client.TopicPartition]int64{}
	for tp, part := range c.partitions {
		if c.readsToEnd() && part.end != unknownEnd {
			ends[tp] = part.end
		}
	}
	return ends
}

// nextOffset is the position without the metadata of the commit that it may have come from.
func (part *partition) nextOffset() client.Offset {
	return client.Offset{Offset: part.position.Offset, LeaderEpoch: part.position.LeaderEpoch}
}
