package consume

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync/atomic"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

const maxQueuedCommits = 64

var (
	errNoGroup      = errors.New("commits need a group.id")
	errTopicDeleted = errors.New("the topic has been deleted")
	// errRebalancing is retriable.
	errRebalancing = &client.Error{Code: kafka.GroupLoadInProgress, Message: "the group is rebalancing"}
)

// commit is one request in the queue. Commits are sent in order, so that a retry never undoes a later one.
type commit struct {
	offsets    offsets.Commits
	partitions []*partition // which must stay assigned until it is sent
	done       func(error)
	// abandoned is set once nobody waits for it.
	abandoned atomic.Bool
}

// Commit commits the [Consumer.Positions], and waits for the outcome.
func (c *Consumer) Commit(ctx context.Context) error { return c.CommitOffsets(ctx, c.Positions()) }

// CommitOffsets commits the given offsets of assigned partitions, and waits for the outcome.
//
// After [ErrNotAssigned] or [ErrMembershipLost], go on polling: the partition's next owner reads those records again.
// After a [client.Retriable] error, commit again.
func (c *Consumer) CommitOffsets(ctx context.Context, next map[client.TopicPartition]client.Offset) error {
	request, err := c.newCommit(next)
	if err != nil {
		return err
	}
	return c.commitAndWait(ctx, request)
}

// CommitAsync queues a commit of the given offsets, and waits only if many are queued. Unless it returns an
// error, done is called with the outcome, on a goroutine of the consumer's. done may be nil, and must not call
// the consumer.
func (c *Consumer) CommitAsync(
	ctx context.Context, next map[client.TopicPartition]client.Offset, done func(error),
) error {
	request, err := c.newCommit(next)
	if err != nil {
		return err
	}
	request.done = done
	return c.enqueue(ctx, request)
}

// Member identifies the consumer in its group, for a producer that commits its offsets in a transaction.
func (c *Consumer) Member() client.GroupMember {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.member.GroupMember
}

func (c *Consumer) newCommit(next offsets.Commits) (*commit, error) {
	switch {
	case c.closed:
		return nil, ErrClosed
	case c.config.Group == "":
		return nil, errNoGroup
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	request := &commit{offsets: maps.Clone(next)}
	for tp := range next {
		if c.partitions[tp] == nil {
			return nil, fmt.Errorf("committing %v: %w", tp, ErrNotAssigned)
		}
		request.partitions = append(request.partitions, c.partitions[tp])
	}
	return request, nil
}

func (c *Consumer) enqueue(ctx context.Context, request *commit) error {
	select {
	case c.commits <- request:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (c *Consumer) commitAndWait(ctx context.Context, request *commit) error {
	outcome := make(chan error, 1)
	request.done = func(err error) { outcome <- err }
	if err := c.enqueue(ctx, request); err != nil {
		return err
	}
	select {
	case err := <-outcome:
		return err
	case <-ctx.Done():
		request.abandoned.Store(true)
		return fmt.Errorf("committing: %w", ctx.Err())
	}
}

// awaitQueuedCommits relies on commits being sent in order.
func (c *Consumer) awaitQueuedCommits(ctx context.Context) {
	if c.config.Group != "" {
		_ = c.commitAndWait(ctx, &commit{})
	}
}

func (c *Consumer) runCommits() {
	for {
		select {
		case request := <-c.commits:
			request.finish(c.send(request))
		case <-c.lifetime.Done():
			return
		}
	}
}

func (c *Consumer) failQueuedCommits() {
	for len(c.commits) > 0 {
		(<-c.commits).finish(ErrClosed)
	}
}

func (request *commit) finish(err error) {
	if request.done != nil {
		request.done(err)
	}
}

func (c *Consumer) send(request *commit) error {
	if len(request.offsets) == 0 {
		return nil
	}
	err := c.client.Retry(c.lifetime, func(ctx context.Context) error { return c.attempt(ctx, request) })
	if err != nil {
		return fmt.Errorf("committing the offsets of group %q: %w", c.config.Group, err)
	}
	c.mu.Lock()
	c.stats.Commits++
	for _, part := range request.partitions {
		part.committed = request.offsets[part.TopicPartition].Offset
	}
	c.mu.Unlock()
	for _, interceptor := range c.config.Interceptors {
		interceptor.OnCommit(request.offsets)
	}
	return nil
}

func (c *Consumer) attempt(ctx context.Context, request *commit) (err error) {
	c.mu.Lock()
	member := c.member.GroupMember
	for _, part := range request.partitions {
		if part.removed {
			err = fmt.Errorf("%v: %w", part.TopicPartition, ErrNotAssigned)
		} else if part.deleted {
			err = fmt.Errorf("%v: %w", part.TopicPartition, errTopicDeleted)
		}
	}
	c.mu.Unlock()
	if request.abandoned.Load() {
		err = context.Canceled
	}
	if err != nil {
		return err
	}

	failed, err := offsets.Commit(ctx, c.client, member, request.offsets)
	for _, failure := range failed {
		if err == nil || !client.Retriable(failure) {
			err = failure
		}
	}
	if err == nil || member.ID == "" {
		return err
	}
	return c.explainRefusal(err)
}

// explainRefusal also has the coordinator asked at once if the member's standing has changed.
func (c *Consumer) explainRefusal(err error) error {
	switch code, _ := errors.AsType[kafka.Error](err); {
	case isExpulsion(err):
		err = fmt.Errorf("%w: %w", ErrMembershipLost, explainExpulsion(err))
	case code == kafka.RebalanceInProgress || code == kafka.IllegalGeneration || code == staleMemberEpoch:
		// A rebalance refuses commits for a moment. It either ends with the partitions kept, or takes them away.
		err = fmt.Errorf("%w: %w", errRebalancing, err)
	default:
		return err
	}
	c.locked(func() { c.member.heartbeatNow = true })
	c.wantMember.Raise()
	return err
}
