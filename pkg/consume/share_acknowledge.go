package consume

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
)

// AcknowledgeType says what is to become of a record in a share group.
type AcknowledgeType int8

// The values are those of Kafka's protocol.
const (
	noRecord AcknowledgeType = iota
	// Accept is for a record that has been dealt with.
	Accept
	// Release has the record delivered again, to any member, until it reaches the group's delivery limit.
	Release
	// Reject is for a record that cannot be dealt with. It is not delivered again.
	Reject
	// Renew starts the record's lock afresh, and has a later Poll return it again. It needs Kafka 4.2.
	Renew
)

// What a record that has been handed out has in place of a type.
const (
	unacknowledged AcknowledgeType = -1
	queued         AcknowledgeType = -2
)

const shareSessionNotFound kafka.Error = 122

var errSessionEnded = &client.Error{
	Code: shareSessionNotFound, Message: "the connection to the broker ended, which released the records",
}

// Acknowledgement is the outcome of acknowledging a run of records alike.
type Acknowledgement struct {
	client.TopicPartition
	FirstOffset, LastOffset int64
	Type                    AcknowledgeType
	// Err is nil if the broker has stored it. Otherwise the records may be delivered again. The usual cause is a lock
	// that has expired, which Kafka calls INVALID_RECORD_STATE.
	Err error
}

// lease is the session in which a partition's records were acquired. They can be acknowledged in no other.
type lease struct {
	sharePartition
	fetcher *shareFetcher
	session int
}

func (l lease) valid() bool { return l.session == l.fetcher.session }

// acknowledge queues a run of offsets for the broker. The caller holds the consumer's lock.
func (l lease) acknowledge(first, last int64, as AcknowledgeType) {
	f := l.fetcher
	run := Acknowledgement{TopicPartition: l.TopicPartition, FirstOffset: first, LastOffset: last, Type: as}
	if !l.valid() {
		f.noteOutcome(run, errSessionEnded)
		return
	}
	if as != Renew {
		f.held -= int(last - first + 1)
	}
	f.queued[l.sharePartition] = append(f.queued[l.sharePartition], run)
}

// handedOut is one partition's records in the last Poll.
type handedOut struct {
	lease
	offsets []int64 // ascending
	types   []AcknowledgeType
}

// renewal is a record that the caller keeps.
type renewal struct {
	lease
	record Record
}

func (c *ShareConsumer) handOut(from lease, records []Record) {
	if len(records) == 0 {
		return
	}
	h := c.handed[from.TopicPartition]
	if h == nil {
		h = &handedOut{lease: from}
		c.handed[from.TopicPartition] = h
	}
	h.offsets = slices.Grow(h.offsets, len(records))
	h.types = slices.Grow(h.types, len(records))
	for i := range records {
		h.offsets = append(h.offsets, records[i].Offset)
		h.types = append(h.types, unacknowledged)
	}
}

// Acknowledge says what is to become of one of the last Poll's records. The next Poll, Commit or Close sends that.
func (c *ShareConsumer) Acknowledge(record Record, as AcknowledgeType) error {
	if c.closed {
		return ErrClosed
	}
	if as < Accept || as > Renew {
		return fmt.Errorf("%d is not a type of acknowledgement", as)
	}
	h, at, found := c.handed[record.TopicPartition], 0, false
	if h != nil {
		at, found = slices.BinarySearch(h.offsets, record.Offset)
	}
	if !found || h.types[at] != unacknowledged {
		return fmt.Errorf("%v at offset %d is not from the last Poll, or is acknowledged already",
			record.TopicPartition, record.Offset)
	}
	h.types[at] = as
	if as == Renew {
		c.renewed = append(c.renewed, renewal{lease: h.lease, record: record.Clone()})
	}
	return nil
}

func (c *ShareConsumer) anyUnacknowledged() bool {
	for _, h := range c.handed {
		if slices.Contains(h.types, unacknowledged) {
			return true
		}
	}
	return false
}

func (c *ShareConsumer) acceptTheRest() {
	for _, h := range c.handed {
		for i, as := range h.types {
			if as == unacknowledged {
				h.types[i] = Accept
			}
		}
	}
}

// queueAcknowledgements passes the caller's acknowledgements to the fetchers, in runs. The caller holds c.mu.
func (c *ShareConsumer) queueAcknowledgements() {
	for _, h := range c.handed {
		first := 0
		for i, as := range h.types {
			h.types[i] = queued
			if as == unacknowledged {
				h.types[i] = as
			}
			if next := i + 1; next < len(h.types) && h.types[next] == as && h.offsets[next] == h.offsets[i]+1 {
				continue
			}
			if as >= Accept {
				h.acknowledge(h.offsets[first], h.offsets[i], as)
			}
			first = i + 1
		}
	}
}

func (c *ShareConsumer) wakeAcknowledgers() {
	for _, f := range c.fetchers {
		if len(f.queued) > 0 {
			f.wake.Raise()
		}
	}
}

// CommitAsync sends the acknowledgements made so far, and does not wait. Unless the mode is Explicit, it accepts the
// rest of the last Poll's records.
func (c *ShareConsumer) CommitAsync() error {
	if c.closed {
		return ErrClosed
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.config.Explicit {
		c.acceptTheRest()
	}
	c.queueAcknowledgements()
	c.wakeAcknowledgers()
	return nil
}

// Commit is CommitAsync, and waits for the outcome of every acknowledgement. One that has failed cannot be made again:
// go on polling, and its records will come to this member or another.
func (c *ShareConsumer) Commit(ctx context.Context) error {
	if err := c.CommitAsync(); err != nil {
		return err
	}
	for c.anyAcknowledging() {
		if !c.wantPoll.Await(ctx) {
			return fmt.Errorf("acknowledging: %w", ctx.Err())
		}
	}
	return c.reportOutcomes()
}

func (c *ShareConsumer) anyAcknowledging() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.fetchers, (*shareFetcher).isAcknowledging)
}

// reportOutcomes returns an error for the first failure in each partition.
func (c *ShareConsumer) reportOutcomes() error {
	c.mu.Lock()
	outcomes := c.outcomes
	c.outcomes = nil
	c.mu.Unlock()
	if len(outcomes) == 0 {
		return nil
	}
	if c.config.OnAcknowledged != nil {
		c.config.OnAcknowledged(outcomes)
	}
	var failures []error
	failed := map[client.TopicPartition]bool{}
	for _, run := range outcomes {
		if run.Err != nil && !failed[run.TopicPartition] {
			failed[run.TopicPartition] = true
			failures = append(failures,
				fmt.Errorf("acknowledging %v from offset %d: %w", run.TopicPartition, run.FirstOffset, run.Err))
		}
	}
	err := errors.Join(failures...)
	if logger := c.config.Client.Logger; logger != nil && err != nil {
		logger.Warn("share consumer", "error", err.Error())
	}
	return err
}
