package consume

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
)

var (
	errNotSubscribed  = errors.New("the share consumer has not subscribed")
	errUnacknowledged = errors.New("with share.acknowledgement.mode=explicit, " +
		"every record must be acknowledged before the next Poll")
)

type acquiredRange = kmsg.ShareFetchResponseTopicPartitionAcquiredRecord

// acquisition is the records of one partition that a broker has locked for this member, and that Poll has yet to read.
type acquisition struct {
	lease
	chunk  chunk
	ranges []acquiredRange // ascending
	// at is how far the batches have been read. They may hold records that are not among the ranges.
	at client.Offset
}

// Poll waits for records, and returns up to MaxPollRecords of them. They are valid until the next Poll. Within a
// partition they are in order, but a record that is handed out again comes after later ones.
//
// If ctx ends while something keeps records from coming, the error also wraps that cause, as in [Consumer.Poll].
// After a [PartitionError] for a batch that cannot be read, its records are released and polling may go on.
func (c *ShareConsumer) Poll(ctx context.Context) ([]Record, error) { return c.poll(ctx, 0) }

// PollAtMost is Poll for a caller that will want no more than limit records before it closes. From Kafka 4.2 on, no
// more are acquired. Each record that is acquired and then released comes nearer to its group's delivery limit.
func (c *ShareConsumer) PollAtMost(ctx context.Context, limit int) ([]Record, error) {
	return c.poll(ctx, max(limit, 1))
}

func (c *ShareConsumer) poll(ctx context.Context, limit int) ([]Record, error) {
	if c.closed {
		return nil, ErrClosed
	}
	if err := c.beginPoll(limit); err != nil {
		return nil, err
	}
	defer c.endPoll()
	most := c.config.MaxPollRecords
	if limit > 0 {
		most = min(most, limit)
	}
	for {
		_ = c.reportOutcomes() // A record whose acknowledgement has failed comes again.
		if err := ctx.Err(); err != nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			status, delay := c.status()
			return nil, withCause(err, status, delay)
		}
		if err := c.drain(most); err != nil || len(c.reader.records) > 0 {
			return c.reader.records, err
		}
		c.wantPoll.Await(ctx)
	}
}

func (c *ShareConsumer) beginPoll(limit int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.topics == nil:
		return errNotSubscribed
	case !c.config.Explicit:
		c.acceptTheRest()
	case c.anyUnacknowledged():
		return errUnacknowledged
	}
	c.queueAcknowledgements()
	clear(c.handed)
	c.reader.reset()
	if time.Since(c.lastPoll) >= c.config.MaxPollInterval {
		c.wantHeartbeat.Raise()
	}
	c.polling = true
	c.limit = limit
	c.grantTurns()
	c.wakeAcknowledgers()
	return nil
}

func (c *ShareConsumer) endPoll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.polling = false
	c.lastPoll = time.Now()
}

// grantTurns tells the fetchers how many records each may acquire. Under a limit that does not go round, they take
// turns. A broker is not asked while the caller has any of its records, since acknowledgements would have to wait for
// the response. The caller holds c.mu.
func (c *ShareConsumer) grantTurns() {
	left := math.MaxInt
	if c.limit > 0 {
		left = c.limit
	}
	for _, f := range c.fetchers {
		left -= f.granted + f.held
	}
	for _, f := range c.fetchers {
		if c.polling && left > 0 && f.granted == 0 && f.held == 0 && len(f.assigned) > 0 && !f.resting {
			f.granted = min(left, c.config.MaxPollRecords)
			left -= f.granted
			f.wake.Raise()
		}
	}
}

// drain reads what has been acquired, up to limit records. It returns an error only without records.
func (c *ShareConsumer) drain(limit int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.fatal != nil {
		return c.fatal
	}
	c.handOutRenewed(limit)
	r := &c.reader
	for len(c.acquired) > 0 && !r.full(limit) {
		oldest := c.acquired[0]
		// A partition's records in one Poll must belong to one lease.
		mixes := len(oldest.ranges) > 0 && c.handed[oldest.TopicPartition] != nil
		if mixes || oldest.chunk.err != nil && len(r.records) > 0 {
			break
		}
		if oldest.chunk.err != nil || len(oldest.ranges) == 0 || !oldest.valid() {
			c.acquired = c.acquired[1:]
			r.leaveChunk()
			oldest.releaseRest()
			if oldest.chunk.err != nil {
				c.wakeAcknowledgers()
				return oldest.chunk.err
			}
			continue
		}
		c.read(oldest, limit)
	}
	if len(r.records) == 0 {
		c.grantTurns()
		c.wakeAcknowledgers()
	}
	return nil
}

// read hands out some of an acquisition's records. It lets go of the lock while it decodes.
func (c *ShareConsumer) read(a *acquisition, limit int) {
	r := &c.reader
	first := len(r.records)
	end := a.ranges[len(a.ranges)-1].LastOffset + 1
	c.mu.Unlock()
	usedUp, err := r.read(&a.chunk, &a.at, end, limit, c.config.CheckCRCs)
	c.mu.Lock()

	kept := r.records[:first]
	for _, record := range r.records[first:] {
		a.passGaps(record.Offset)
		if len(a.ranges) > 0 && a.ranges[0].FirstOffset == record.Offset {
			record.DeliveryCount = a.ranges[0].DeliveryCount
			kept = append(kept, record)
			a.ranges[0].FirstOffset++
		}
	}
	r.records = kept
	a.passGaps(a.at.Offset)
	if err != nil {
		a.chunk.err = &PartitionError{TopicPartition: a.TopicPartition, Offset: a.at.Offset, Err: err}
	} else if usedUp {
		a.releaseRest() // The broker sent no batch for them, which does not show that there is none.
	}
	c.handOut(a.lease, kept[first:])
	if len(kept) == 0 && r.batch == nil {
		r.reset() // What was inflated for nothing must not end the poll.
	}
}

// passGaps acknowledges the acquired offsets below end as having no record, as with markers and after compaction.
func (a *acquisition) passGaps(end int64) {
	for len(a.ranges) > 0 {
		next := &a.ranges[0]
		if last := min(next.LastOffset, end-1); last >= next.FirstOffset {
			a.acknowledge(next.FirstOffset, last, noRecord)
			next.FirstOffset = last + 1
		}
		if next.FirstOffset <= next.LastOffset {
			return
		}
		a.ranges = a.ranges[1:]
	}
}

// releaseRest gives back what has not been handed out. The end of the session has done so already.
func (a *acquisition) releaseRest() {
	for _, rest := range a.ranges {
		if a.valid() {
			a.acknowledge(rest.FirstOffset, rest.LastOffset, Release)
		}
	}
	a.ranges = nil
}

// handOutRenewed hands out the records whose locks have been renewed, in order within each partition.
func (c *ShareConsumer) handOutRenewed(limit int) {
	r := &c.reader
	c.renewed = slices.DeleteFunc(c.renewed, func(again renewal) bool {
		handed := c.handed[again.TopicPartition]
		switch {
		case !again.valid():
			return true
		case again.fetcher.isAcknowledging() || len(r.records) >= limit:
			return false
		case handed != nil && (handed.lease != again.lease || handed.offsets[len(handed.offsets)-1] > again.record.Offset):
			return false
		}
		r.records = append(r.records, again.record)
		c.handOut(again.lease, r.records[len(r.records)-1:])
		return true
	})
}
