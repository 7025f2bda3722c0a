// Package consume reads records from Kafka, alone or as a member of a group.
//
// Fetches run ahead, to all leaders at once, and [Consumer.Poll] decodes them where they lie. Heartbeats and joins
// run in the background, but partitions change hands only inside Poll, so never while the caller works on records.
package consume

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
)

// ErrClosed is the error of a call after [Consumer.Close].
var ErrClosed = errors.New("the consumer is closed")

// Consumer reads records. Its methods are for one goroutine at a time; end a wait through its context.
type Consumer struct {
	config Config
	client *client.Client

	lifetime context.Context // of the workers
	stop     context.CancelFunc
	workers  sync.WaitGroup

	wantPoll, wantMetadata, wantPositions, wantMember wake.Signal
	commits                                           chan *commit

	// The caller's own.
	reader     reader
	autoCommit time.Time // when the next is due
	closed     bool

	// mu guards the rest, and every partition and link. It is not held for I/O, decoding or callbacks.
	mu           sync.Mutex
	subscription subscription
	layout       layout
	partitions   map[client.TopicPartition]*partition // those that are assigned
	unfinished   int                                  // how many of them have yet to reach Config.Until
	ends         map[client.TopicPartition]int64      // where Config.Until was when each was first assigned
	handover     *handover
	links        map[int32]*link
	fetched      []*fetch // waiting for Poll, oldest first
	faults       []error  // of partitions, for Poll to return
	fatal        error    // for every Poll to return
	member       membership
	stats        Stats
}

// Stats are a consumer's totals since it started.
type Stats struct {
	// Fetches counts replies, and FetchedBytes the batches in them, as they are stored.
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
		commits:    make(chan *commit, maxQueuedCommits),
		autoCommit: time.Now().Add(config.AutoCommitInterval),
		reader:     newReader(),
		partitions: map[client.TopicPartition]*partition{}, ends: map[client.TopicPartition]int64{}, links: map[int32]*link{},
	}
	c.member.GroupMember = client.GroupMember{Group: config.Group, InstanceID: config.InstanceID, Generation: -1}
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
// If ctx ends first, it only releases. The error is that of the last automatic commit.
func (c *Consumer) Close(ctx context.Context) error {
	if c.closed {
		return nil
	}
	c.reportLost(ctx)
	err := c.revoke(ctx, c.Assignment())
	if c.config.Group != "" {
		_ = c.commitAndWait(ctx, &commit{}) // Commits are in order, so all earlier ones are then done.
	}
	c.closed = true

	c.mu.Lock()
	c.stop() // under the lock, so that no link starts after it
	c.mu.Unlock()
	c.workers.Wait()
	c.failQueuedCommits()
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

// fail ends the consumer's useful life. The caller holds c.mu.
func (c *Consumer) fail(err error) {
	if c.fatal == nil {
		c.fatal = err
	}
	c.wantPoll.Raise()
}
