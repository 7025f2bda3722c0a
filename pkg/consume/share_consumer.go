package consume

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
)

// ShareConsumer reads records as a member of a share group (KIP-932), which needs Kafka 4.1. Many members may read one
// partition. A broker locks the records that it hands one of them, and hands them out again unless that member
// acknowledges them in time.
//
// Nothing is acknowledged on the caller's behalf before Poll has returned it and the caller has come back. Its methods
// are for one goroutine at a time, unless they say otherwise.
type ShareConsumer struct {
	config   ShareConfig
	client   *client.Client
	memberID string

	lifetime context.Context // of the heartbeats and metadata
	stop     context.CancelFunc
	workers  sync.WaitGroup

	wantPoll, wantMetadata, wantHeartbeat wake.Signal

	// The caller's own.
	reader  reader
	handed  map[client.TopicPartition]*handedOut // by the last Poll
	renewed []renewal                            // to be handed out again
	closed  bool

	// mu guards the rest, and every fetcher. It is not held for I/O, decoding or callbacks.
	mu       sync.Mutex
	topics   []string // sorted
	layout   layout
	member   shareMembership
	fetchers []*shareFetcher // the one whose turn is next comes first
	unrouted error           // why an assigned partition has no fetcher
	// limit is how many more records the caller may want, or 0 if it has not said.
	limit    int
	polling  bool
	lastPoll time.Time
	acquired []*acquisition    // waiting for Poll, oldest first
	outcomes []Acknowledgement // waiting for OnAcknowledged
	fatal    error
	stats    Stats
}

// NewShareConsumer checks config and starts a share consumer, which does nothing until it subscribes.
// The caller must close it.
func NewShareConsumer(config ShareConfig) (*ShareConsumer, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	cluster, err := client.New(config.Client)
	if err != nil {
		return nil, err
	}
	c := &ShareConsumer{
		config: config, client: cluster, memberID: newMemberID(),
		wantPoll: wake.New(), wantMetadata: wake.New(), wantHeartbeat: wake.New(),
		reader: newReader(), handed: map[client.TopicPartition]*handedOut{},
	}
	c.lifetime, c.stop = context.WithCancel(context.Background())
	return c, nil
}

// Subscribe makes topics the ones to read, in place of any earlier ones. A topic that does not exist is waited for.
func (c *ShareConsumer) Subscribe(topics ...string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.closed:
		return ErrClosed
	case len(topics) == 0:
		return errors.New("a share consumer needs a topic")
	case c.topics == nil:
		c.lastPoll = time.Now()
		c.workers.Go(c.keepMetadata)
		c.workers.Go(c.keepMembership)
	}
	c.topics = slices.Compact(slices.Sorted(slices.Values(topics)))
	c.wantMetadata.Raise()
	c.wantHeartbeat.Raise()
	return nil
}

// Stats returns the totals so far. Commits counts the requests that carried acknowledgements. It may be called from
// any goroutine, and after Close.
func (c *ShareConsumer) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

// Status may be called from any goroutine. CaughtUp means that the brokers had nothing for this member when it last
// asked. Other members may hold records that will come back.
func (c *ShareConsumer) Status() Status {
	c.mu.Lock()
	defer c.mu.Unlock()
	status, _ := c.status()
	return status
}

// status also returns a cause of delay that is no failure, if there is one.
func (c *ShareConsumer) status() (status Status, delay error) {
	status.Trouble = cmp.Or(c.layout.trouble, c.member.trouble, c.unrouted)
	switch {
	case !c.layout.seen:
		delay = errNoResponse
	case c.awaitsAssignment():
		delay = errJoining
	default:
		status.AssignedAt = c.member.assignedAt
	}
	idle := len(c.acquired) == 0
	for _, f := range c.fetchers {
		if len(f.assigned) == 0 {
			continue
		}
		status.Trouble = cmp.Or(status.Trouble, f.trouble)
		if f.throttled {
			status.Throttled = true
		} else {
			status.Trouble = cmp.Or(status.Trouble, overdue(f.broker, f.dueBy, time.Now()))
		}
		idle = idle && f.idle
	}
	if status.Throttled {
		delay = errThrottled
	}
	status.CaughtUp = idle && status.Trouble == nil && delay == nil
	return status, delay
}

// Close sends the acknowledgements made so far, releases all other records, and leaves the group. It does not accept
// the last Poll's records: call Commit first for that. The error is that of the acknowledgements that failed.
// If ctx ends first, the brokers release the records when the connections end.
func (c *ShareConsumer) Close(ctx context.Context) error {
	if c.closed {
		return nil
	}
	c.closed = true
	c.mu.Lock()
	c.stop() // under the lock, so that no fetcher starts after it
	c.queueAcknowledgements()
	fetchers := slices.Clone(c.fetchers)
	for _, f := range fetchers {
		f.beginClosing()
	}
	c.mu.Unlock()

	for _, f := range fetchers {
		undo := context.AfterFunc(ctx, f.abandon)
		<-f.done
		undo()
	}
	c.workers.Wait()
	c.leave(ctx)
	c.client.Close()
	return c.reportOutcomes()
}

func (c *ShareConsumer) locked(work func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	work()
}

// fail ends the consumer's useful life. The caller holds c.mu.
func (c *ShareConsumer) fail(err error) {
	if c.fatal == nil {
		c.fatal = fmt.Errorf("share group %q: %w", c.config.Group, err)
	}
	c.wantPoll.Raise()
}
