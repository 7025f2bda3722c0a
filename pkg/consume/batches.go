package consume

import (
	"context"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Batch is a record batch as the broker stores it. Its Bytes are valid until the next poll.
type Batch struct {
	client.TopicPartition
	// From and To are the offsets that are being read, without To. They leave some of the batch's records out if the
	// position or [Config.Until] lies inside it.
	From, To int64
	// Bytes are in Kafka's record batch format (magic 2), header included, and still compressed.
	Bytes []byte
}

// PollBatches is [Consumer.Poll] for programs that move records without looking at them. It leaves out transaction
// markers and, with ReadCommitted, aborted batches. Interceptors and MaxPollRecords do not apply.
// A consumer is polled for either records or batches, not both.
func (c *Consumer) PollBatches(ctx context.Context) ([]Batch, error) {
	var batches []Batch
	_, err := c.poll(ctx, func() (progressed bool) {
		batches, progressed = c.drainBatches()
		return progressed
	})
	return batches, err
}

// drainBatches takes one fetch, so that the fetchers can go on into the others' memory meanwhile.
func (c *Consumer) drainBatches() (batches []Batch, progressed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.fetched) == 0 || len(c.warnings) > 0 || !c.mayDeliver() {
		return nil, false
	}
	oldest := c.fetched[0]
	for i := range oldest.chunks {
		next := &oldest.chunks[i]
		if part := next.partition; part.version == next.version {
			at := part.position
			var err error
			batches, err = c.cutBatches(batches, next, &at)
			c.advance(part, at, err)
		}
		c.reader.leaveChunk()
	}
	c.reader.leaveFetch(oldest)
	c.fetched = c.fetched[1:]
	return batches, true
}

// cutBatches appends a chunk's batches from at on, and moves at past them.
func (c *Consumer) cutBatches(batches []Batch, next *chunk, at *client.Offset) ([]Batch, error) {
	part := next.partition
	for unread := next.batches; at.Offset < part.end; {
		batch, rest, err := record.Cut(unread)
		if batch != nil && c.config.CheckCRCs {
			err = batch.Verify()
		}
		if err != nil {
			return batches, unreadable(err)
		}
		if batch == nil {
			at.Offset = max(at.Offset, next.skipTo)
			return batches, next.err
		}
		unread = rest
		hidden := c.reader.followTransactions(next, batch)
		from, to := max(at.Offset, batch.BaseOffset()), min(part.end, batch.NextOffset())
		if !hidden && !batch.Empty() && from < to {
			batches = append(batches, Batch{TopicPartition: part.TopicPartition, From: from, To: to, Bytes: batch})
		}
		if to > at.Offset {
			at.Offset = to
			at.LeaderEpoch = batch.LeaderEpoch()
		}
	}
	return batches, nil
}
