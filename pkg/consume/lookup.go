package consume

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

var errNoPosition = errors.New("there is no committed offset, and auto.offset.reset is none")

// inquiry is the partitions that one look-up is for, each with its version when it began.
type inquiry map[*partition]int

func (q inquiry) partitions() (partitions []client.TopicPartition) {
	for part := range q {
		partitions = append(partitions, part.TopicPartition)
	}
	return partitions
}

// keepPositions looks up where partitions start and end, and checks their positions against new leaders.
func (c *Consumer) keepPositions() {
	for failures := 0; c.wantPositions.Await(c.lifetime); {
		// The ends come first, so that a start at the end of the log cannot lie before them.
		settled := c.lookUpEnds()
		settled = c.lookUpCommits() && settled
		settled = c.lookUpStarts() && settled
		if failures++; c.checkPositions() && settled {
			failures = 0
			continue
		}
		c.wantMetadata.Raise()
		backoff.Sleep(c.lifetime, backoff.Delay(c.config.Client.RetryBackoff, c.config.Client.RetryBackoffMax, failures))
		c.wantPositions.Raise()
	}
}

// inquire sorts the partitions that need a look-up by what is to be asked.
func inquire[Question comparable](c *Consumer, question func(*partition) (Question, bool)) map[Question]inquiry {
	c.mu.Lock()
	defer c.mu.Unlock()
	inquiries := map[Question]inquiry{}
	for _, part := range c.partitions {
		if asked, needed := question(part); needed && !part.paused {
			if inquiries[asked] == nil {
				inquiries[asked] = inquiry{}
			}
			inquiries[asked][part] = part.version
		}
	}
	return inquiries
}

// settle applies each answer that is still wanted, and reports false if some must be asked for again.
func settle[V any](c *Consumer, q inquiry, answer func(*partition) each.Outcome[V], apply func(*partition, V)) (settled bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	settled = true
	for part, version := range q {
		switch outcome := answer(part); {
		case part.version != version || c.lifetime.Err() != nil:
		case outcome.Err == nil:
			apply(part, outcome.Value)
		case client.Retriable(outcome.Err):
			settled = false
		default:
			c.fault(part, outcome.Err)
		}
	}
	return settled
}

func (c *Consumer) lookUpCommits() bool {
	q := inquire(c, func(part *partition) (bool, bool) { return true, part.seeking && part.wanted.kind == atCommit })[true]
	if q == nil {
		return true
	}
	fetched := offsets.Fetch(c.lifetime, c.client, []string{c.config.Group}, offsets.FetchQuery{Partitions: q.partitions(), Stable: true})
	reset := c.config.Reset.fixed()
	return settle(c, q, func(*partition) each.Outcome[offsets.Commits] { return fetched[c.config.Group] }, func(part *partition, commits offsets.Commits) {
		if committed, ok := commits[part.TopicPartition]; ok {
			c.moveTo(part, committed)
		} else {
			c.seek(part, reset)
		}
	})
}

func (c *Consumer) lookUpStarts() bool {
	settled := true
	for wanted, q := range inquire(c, func(part *partition) (Position, bool) {
		return part.wanted, part.seeking && part.wanted.kind != atCommit && part.leader != nil
	}) {
		settled = settle(c, q, c.locate(wanted, q), func(part *partition, at offsets.Found) {
			c.moveTo(part, client.Offset{Offset: at.Offset, LeaderEpoch: -1})
		}) && settled
	}
	return settled
}

func (c *Consumer) lookUpEnds() bool {
	q := inquire(c, func(part *partition) (bool, bool) { return true, part.end == unknownEnd && part.leader != nil })[true]
	return q == nil || settle(c, q, c.locate(c.config.Until.fixed(), q), func(part *partition, at offsets.Found) {
		part.end, c.ends[part.TopicPartition] = at.Offset, at.Offset
		c.checkFinished(part)
		c.rewind(part)
	})
}

// locate turns a position into each partition's offset.
func (c *Consumer) locate(wanted Position, q inquiry) func(*partition) each.Outcome[offsets.Found] {
	var found map[client.TopicPartition]each.Outcome[offsets.Found]
	if wanted.kind == atTime {
		found = offsets.ListOrEnd(c.lifetime, c.client, q.partitions(), offsets.Query{Time: wanted.value, Committed: c.config.ReadCommitted})
	}
	return func(part *partition) each.Outcome[offsets.Found] {
		switch wanted.kind {
		case atTime:
			return found[part.TopicPartition]
		case atOffset:
			return each.Outcome[offsets.Found]{Value: offsets.Found{Offset: wanted.value}}
		default:
			return each.Outcome[offsets.Found]{Err: errNoPosition}
		}
	}
}

// checkPositions asks new leaders where the epoch of the last record read ends. If that is before the position,
// the records between are gone, and others may have their offsets.
func (c *Consumer) checkPositions() bool {
	queries, leaders := map[client.TopicPartition]offsets.EpochQuery{}, map[client.TopicPartition]client.Route{}
	q := inquire(c, func(part *partition) (bool, bool) {
		needed := part.needsCheck() && part.leader != nil && !part.paused
		if needed {
			queries[part.TopicPartition] = offsets.EpochQuery{TopicPartition: part.TopicPartition, Current: part.leaderEpoch, Earlier: part.position.LeaderEpoch}
			leaders[part.TopicPartition] = client.BrokerID(part.leader.broker)
		}
		return true, needed
	})[true]

	ends := each.Once(c.lifetime, q.partitions(), func(ctx context.Context, all []client.TopicPartition, report each.Report[client.TopicPartition, offsets.Found]) error {
		each.Route(all, func(tp client.TopicPartition) client.Route { return leaders[tp] }, report, func(to client.Route, led []client.TopicPartition) error {
			var asked []offsets.EpochQuery
			for _, tp := range led {
				asked = append(asked, queries[tp])
			}
			return offsets.EpochEnds(ctx, c.client, to, asked, report)
		})
		return nil
	})
	return settle(c, q, func(part *partition) each.Outcome[offsets.Found] { return ends[part.TopicPartition] }, c.onEpochEnd)
}

func (c *Consumer) onEpochEnd(part *partition, end offsets.Found) {
	if end.Offset >= 0 && end.Offset < part.position.Offset {
		c.stats.Truncations++
		if c.config.Reset.kind == nowhere {
			c.fault(part, &client.Error{Code: kafka.OffsetOutOfRange, Message: fmt.Sprintf("the log was truncated to offset %d", end.Offset)})
			return
		}
		c.moveTo(part, client.Offset{Offset: end.Offset, LeaderEpoch: end.LeaderEpoch})
	}
	part.checkedAt = part.leaderEpoch
	c.rewind(part)
}
