package consume

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
)

var errNothingToRead = errors.New("the consumer has neither subscribed nor been assigned partitions")

// Poll waits for records, and returns up to MaxPollRecords of them, in order within each partition. They are valid
// until the next Poll. It returns none, and no error, when it has only passed markers or rebalanced.
//
// A [PartitionError] concerns one partition. If ctx ends while something keeps records from coming, such as a missing
// leader, a quota or a rebalance, the error also wraps that cause, and so is [client.Retriable]. Any other error, but
// for io.EOF (see [Config.Until]), is final.
func (c *Consumer) Poll(ctx context.Context) ([]Record, error) {
	return c.PollAtMost(ctx, c.config.MaxPollRecords)
}

// PollAtMost is Poll for a caller that can take no more than limit records.
func (c *Consumer) PollAtMost(ctx context.Context, limit int) ([]Record, error) {
	limit = max(min(limit, c.config.MaxPollRecords), 1)
	drained, err := c.poll(ctx, func() bool { return c.drain(limit) })
	if !drained {
		return nil, err
	}
	records := c.reader.records
	for _, interceptor := range c.config.Interceptors {
		records = interceptor.OnConsume(records)
	}
	return records, nil
}

// poll does the consumer's chores until drain has found something, which it reports, or the assignment has changed.
func (c *Consumer) poll(ctx context.Context, drain func() bool) (drained bool, err error) {
	if c.closed {
		return false, ErrClosed
	}
	c.reader.reset()
	c.setPolling(true)
	defer c.setPolling(false)

	for {
		c.reportWarnings()
		if err := ctx.Err(); err != nil {
			return false, c.withCause(err)
		}
		untilCommit := c.commitIfDue()
		if c.reportLost(ctx) {
			return false, nil
		}
		if c.carryOutRebalance(ctx) {
			return false, nil
		}
		if err := c.pendingError(); err != nil {
			return false, err
		}
		if drain() {
			return true, nil
		}
		awaitSignal(ctx, c.wantPoll, untilCommit)
	}
}

// Buffered reports whether the next Poll will return without waiting for a broker.
func (c *Consumer) Buffered() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.fetched) > 0 && c.mayDeliver()
}

func awaitSignal(ctx context.Context, signal wake.Signal, longest time.Duration) {
	timer := time.NewTimer(longest)
	defer timer.Stop()
	select {
	case <-signal:
	case <-timer.C:
	case <-ctx.Done():
	}
}

func (c *Consumer) pendingError() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.subscription.mode == undecided:
		return errNothingToRead
	case c.fatal != nil:
		return c.fatal
	case len(c.faults) > 0:
		first := c.faults[0]
		c.faults = c.faults[1:]
		return first
	case c.readsToEnd() && c.unfinished == 0 && c.assignmentIsFinal() && len(c.warnings) == 0:
		return io.EOF
	}
	return nil
}

// drain reads what has been fetched, up to limit records, and reports whether there was anything.
func (c *Consumer) drain(limit int) (progressed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := &c.reader
	for len(c.fetched) > 0 && len(c.warnings) == 0 && c.mayDeliver() && !r.full(limit) {
		progressed = true
		oldest := c.fetched[0]
		next := &oldest.chunks[r.chunk]
		r.ahead.plan(c.fetched)
		usedUp := c.readChunk(next, limit)
		if !usedUp {
			break
		}
		r.ahead.drop(next)
		r.leaveChunk()
		if r.chunk == len(oldest.chunks) {
			r.leaveFetch(oldest)
			c.fetched = c.fetched[1:]
		}
	}
	r.ahead.plan(c.fetched) // The other cores go on while the caller works.
	return progressed
}

// readChunk reports whether the chunk is used up. It lets go of the lock while it decodes.
func (c *Consumer) readChunk(next *chunk, limit int) (usedUp bool) {
	part, r := next.partition, &c.reader
	if part.version != next.version {
		return true
	}
	at, end, before := part.position, part.end, len(r.records)
	c.mu.Unlock()
	usedUp, err := r.read(next, &at, end, limit, c.config.CheckCRCs)
	c.mu.Lock()
	if part.version != next.version {
		r.records = r.records[:before]
		return true
	}
	c.advance(part, at, err)
	return usedUp
}

// advance moves a partition to where reading has ended, and acts on the failure that ended it there, if any did.
func (c *Consumer) advance(part *partition, at client.Offset, err error) {
	if at != part.position {
		part.position = at
		part.origin = fromLog
		part.validatedAt = part.leaderEpoch
		c.checkFinished(part)
	}
	if errors.Is(err, kafka.OffsetOutOfRange) {
		part.outOfRange = true
		c.restart(part)
	} else if err != nil {
		c.fault(part, err)
	}
}
