package consume

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

var errNoPosition = errors.New("there is no committed offset, and auto.offset.reset is none")

// fetchCommits starts partitions at the group's commits. It waits for transactions that are about to change those.
func (c *Consumer) fetchCommits() error {
	l := c.newLookUp(func(part *partition) bool { return part.seeking && part.wanted.kind == atCommit })
	if len(l.versions) == 0 {
		return nil
	}
	query := offsets.FetchQuery{Partitions: l.partitions(), Stable: true}
	commits, err := offsets.FetchOnce(c.lifetime, c.client, c.config.Group, query)
	reset := c.config.Reset.fixed()
	return c.settle(l, l.alike(offsets.Found{}, err), func(part *partition, _ offsets.Found) error {
		start, found := commits[part.TopicPartition]
		if found {
			part.committed = start.Offset
		}
		if own, resumes := c.resumePosition(part); resumes {
			c.moveTo(part, own, fromCommit)
		} else if found {
			c.moveTo(part, start, fromCommit)
		} else {
			c.seek(part, reset)
		}
		return nil
	})
}

func (c *Consumer) listStarts() (failure error) {
	byPosition := map[Position]lookUp{}
	c.locked(func() {
		for _, part := range c.partitions {
			if part.seeking && part.wanted.kind != atCommit && part.leader != nil && !part.paused {
				l := byPosition[part.wanted]
				l.add(part)
				byPosition[part.wanted] = l
			}
		}
	})
	for wanted, l := range byPosition {
		err := c.settle(l, c.locate(wanted, l), func(part *partition, at offsets.Found) error {
			c.moveTo(part, client.Offset{Offset: at.Offset, LeaderEpoch: noEpoch}, fromLog)
			return nil
		})
		failure = cmp.Or(failure, err)
	}
	return failure
}

func (c *Consumer) listEnds() error {
	l := c.newLookUp(func(part *partition) bool { return part.end == unknownEnd && part.leader != nil })
	return c.settle(l, c.locate(c.config.Until.fixed(), l), func(part *partition, at offsets.Found) error {
		end := at.Offset
		if earlier, known := c.ends[part.TopicPartition]; known && end >= earlier {
			end = earlier
		} else if known {
			message := fmt.Sprintf("the log was truncated to offset %d, before the end at %d was read", end, earlier)
			c.warn(part.wrap(&client.Error{Code: kafka.OffsetOutOfRange, Message: message}))
		}
		c.ends[part.TopicPartition] = end
		part.end = end
		part.endEpoch = part.leaderEpoch
		c.restart(part)
		return nil
	})
}

// locate turns a position into each partition's offset.
func (c *Consumer) locate(wanted Position, l lookUp) offsets.Results {
	switch wanted.kind {
	case atTime:
		query := offsets.Query{Time: wanted.value, Committed: c.config.ReadCommitted}
		return l.leaders.ListOrEnd(c.lifetime, c.client, query)
	case atOffset:
		return l.alike(offsets.Found{Offset: wanted.value}, nil)
	default:
		return l.alike(offsets.Found{}, errNoPosition)
	}
}
