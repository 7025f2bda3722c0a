package consume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
)

var (
	errNothingToRead = errors.New("the consumer has neither subscribed nor been assigned partitions")
	errNoAnswer      = &client.Error{Code: kafka.NetworkException, Message: "the cluster has not answered yet"}
)

// Poll waits for records, and returns up to MaxPollRecords of them, in order within each partition. They are valid
// until the next Poll. It returns none, and no error, when it has only passed markers or rebalanced.
//
// A [PartitionError] concerns one partition. If ctx ends while the cluster cannot be reached, the error also wraps
// that cause, and so is [client.Retriable]. Any other error, but for io.EOF (see [Config.Until]), is final.
func (c *Consumer) Poll(ctx context.Context) ([]Record, error) {
	return c.PollAtMost(ctx, c.config.MaxPollRecords)
}

// PollAtMost is Poll for a caller that can take no more than limit records.
func (c *Consumer) PollAtMost(ctx context.Context, limit int) ([]Record, error) {
	if c.closed {
		return nil, ErrClosed
	}
	c.reader.reset()
	c.setPolling(true)
	defer c.setPolling(false)

	for {
		if err := ctx.Err(); err != nil {
			return nil, c.withTrouble(err)
		}
		untilCommit := c.commitIfDue()
		if c.reportLost(ctx) || c.carryOutHandover(ctx) {
			return nil, nil
		}
		if err := c.pendingError(); err != nil {
			return nil, err
		}
		if c.drain(max(min(limit, c.config.MaxPollRecords), 1)) {
			records := c.reader.records
			for _, interceptor := range c.config.Interceptors {
				records = interceptor.OnConsume(records)
			}
			return records, nil
		}
		c.awaitWork(ctx, untilCommit)
	}
}

// Buffered reports whether the next Poll will return without waiting for a broker.
func (c *Consumer) Buffered() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.fetched) > 0 && c.mayDeliver()
}

func (c *Consumer) awaitWork(ctx context.Context, longest time.Duration) {
	timer := time.NewTimer(longest)
	defer timer.Stop()
	select {
	case <-c.wantPoll:
	case <-timer.C:
	case <-ctx.Done():
	}
}

func (c *Consumer) pendingError() (err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.subscription.mode == undecided:
		return errNothingToRead
	case c.fatal != nil:
		return c.fatal
	case len(c.faults) > 0:
		err, c.faults = c.faults[0], c.faults[1:]
		return err
	case c.config.Until.kind != nowhere && c.unfinished == 0 && c.assignmentIsFinal():
		return io.EOF
	}
	return nil
}

// withTrouble adds to the end of a context what has kept records from coming, if anything has.
func (c *Consumer) withTrouble(err error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	trouble := cmp.Or(c.layout.trouble, c.member.trouble)
	for _, part := range c.partitions {
		if part.source != nil && !part.paused && !part.finished {
			trouble = cmp.Or(trouble, part.source.trouble)
		}
	}
	if trouble == nil && !c.layout.seen && c.subscription.mode != undecided {
		trouble = errNoAnswer
	}
	if trouble == nil {
		return err
	}
	return fmt.Errorf("%w: %w", err, trouble)
}

// drain reads what has been fetched, up to limit records, and reports whether there was anything.
func (c *Consumer) drain(limit int) (progressed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r := &c.reader
	for len(c.fetched) > 0 && c.mayDeliver() && !r.full(limit) {
		progressed = true
		f := c.fetched[0]
		if !c.readChunk(&f.chunks[r.chunk], limit) {
			break
		}
		if r.leaveChunk(); r.chunk == len(f.chunks) {
			c.fetched, r.spent, r.chunk = c.fetched[1:], append(r.spent, f), 0
		}
	}
	return progressed
}

// readChunk reports whether the chunk is used up. It lets go of the lock while it decodes.
func (c *Consumer) readChunk(next *chunk, limit int) (done bool) {
	part, r := next.partition, &c.reader
	if part.version != next.version {
		return true
	}
	at, end, before := part.position, part.end, len(r.records)
	c.mu.Unlock()
	done, err := r.read(next, &at, end, limit, c.config.CheckCRCs)
	c.mu.Lock()
	if part.version != next.version {
		r.records = r.records[:before]
		return true
	}

	part.position, part.checkedAt = at, part.leaderEpoch
	c.checkFinished(part)
	if errors.Is(err, kafka.OffsetOutOfRange) && c.config.Reset.kind != nowhere {
		c.stats.Resets++
		c.seek(part, c.config.Reset.fixed())
	} else if err != nil {
		c.fault(part, err)
	}
	return done
}
