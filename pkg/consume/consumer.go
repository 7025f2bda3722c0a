// Package consume reads records from Kafka, alone or as a member of a group.
//
// Fetches run ahead, to all leaders at once, and [Consumer.Poll] decodes them where they lie. Heartbeats and joins
// run in the background, but partitions change hands only inside Poll, so never while the caller works on records.
package consume

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/notify"
)

// ErrClosed is the error of a call after [Consumer.Close].
var ErrClosed = errors.New("the consumer is closed")

// Consumer reads records. Its methods are for one goroutine at a time, unless they say otherwise. End a wait
// through its context.
type Consumer struct {
	config Config
	client *client.Client

	lifetime context.Context // of the workers
	stop     context.CancelFunc
	workers  sync.WaitGroup

	wantPoll, wantMetadata, wantPositions, wantMember wake.Signal
	commits                                           chan *commit

	// The caller's own.
	reader         reader
	nextAutoCommit time.Time
	closed         bool

	// mu guards the rest, and every partition and fetcher. It is not held for I/O, decoding or callbacks.
	mu              sync.Mutex
	subscription    subscription
	layout          layout
	partitions      map[client.TopicPartition]*partition // those that are assigned
	unfinished      int                                  // how many of them have yet to reach Config.Until
	ends            map[client.TopicPartition]int64      // where Config.Until was when each was first assigned
	topicIDs        map[string]client.TopicID
	uncommitted     map[client.TopicPartition]progress // of partitions that went away without their automatic commit
	pending         *rebalance
	assignedAt      time.Time
	fetchers        map[int32]*fetcher
	fetched         []*fetch // waiting for Poll, oldest first
	faults          []error  // of partitions, for Poll to return
	fatal           error    // for every Poll to return
	warnings        []error  // for Poll to report
	autoCommitFails bool
	calm            bool // all partitions had caught up at the last look, and none has changed since
	member          membership
	stats           Stats
}

// Stats are a consumer's totals since it started.
type Stats struct {
	// Fetches counts responses, and FetchedBytes the batches in them, as they are stored.
	Fetches, FetchedBytes int64
	// Resets counts positions that were out of range, and Truncations those that a new leader no longer had.
	Resets, Truncations int64
	Commits             int64
}

// New checks config and starts a consumer, which does nothing until it subscribes or is assigned partitions.
// The caller must close it.
func New(config Config) (*Consumer, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	cluster, err := client.New(config.Client)
	if err != nil {
		return nil, err
	}
	c := &Consumer{
		config: config, client: cluster,
		wantPoll: wake.New(), wantMetadata: wake.New(), wantPositions: wake.New(), wantMember: wake.New(),
		commits:        make(chan *commit, maxQueuedCommits),
		nextAutoCommit: time.Now().Add(config.AutoCommitInterval),
		reader:         newReader(),
		partitions:     map[client.TopicPartition]*partition{},
		ends:           map[client.TopicPartition]int64{},
		uncommitted:    map[client.TopicPartition]progress{},
		fetchers:       map[int32]*fetcher{},
	}
	c.member.GroupMember = client.GroupMember{
		Group: config.Group, InstanceID: config.InstanceID, Generation: noGeneration,
	}
	c.lifetime, c.stop = context.WithCancel(context.Background())
	c.workers.Go(c.keepMetadata)
	c.workers.Go(c.keepPositions)
	c.workers.Go(c.runCommits)
	return c, nil
}

// Stats returns the totals so far. It may be called after Close.
func (c *Consumer) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

// Close gives up the partitions as in a rebalance, waits for commits, leaves the group and releases everything.
// If ctx ends first, it only releases. The error is that of the last automatic commit, or [ErrMembershipLost] if
// that commit could not be made.
func (c *Consumer) Close(ctx context.Context) error {
	if c.closed {
		return nil
	}
	c.reportLost(ctx)
	owned := c.Assignment()
	err := c.revoke(ctx, owned)
	c.awaitQueuedCommits(ctx)
	if c.member.coordinator != nil && len(owned) > 0 {
		notify.Rebalance(&c.config.Client, client.RebalanceEvent{Member: c.Member(), Revoked: owned})
	}
	c.closed = true

	c.mu.Lock()
	c.stop() // under the lock, so that no fetcher starts after it
	if err == nil && c.fatal == nil && c.member.unsavedLoss != nil {
		err = fmt.Errorf("the last records read are not committed: %w", c.member.unsavedLoss)
	}
	c.mu.Unlock()
	c.workers.Wait()
	c.reader.ahead.running.Wait()
	c.failQueuedCommits()
	c.reportWarnings()
	if c.member.coordinator != nil {
		c.member.coordinator.leave(ctx)
		c.member.coordinator.disconnect()
	}
	c.client.Close()
	for _, interceptor := range c.config.Interceptors {
		interceptor.Close()
	}
	return err
}

func (c *Consumer) readsToEnd() bool { return c.config.Until.kind != nowhere }

func (c *Consumer) locked(work func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	work()
}

// fail ends the consumer's useful life. The caller holds c.mu.
func (c *Consumer) fail(err error) {
	if c.fatal == nil {
		c.fatal = err
	}
	c.wantPoll.Raise()
}
