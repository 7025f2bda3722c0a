package consume

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/notify"
)

// ErrMembershipLost says that the group has gone on without this consumer, and may have given its partitions to
// others. Their offsets cannot be committed. The next Poll joins again.
var ErrMembershipLost = errors.New("the consumer has lost its place in the group")

// rebalance is a change of assignment that waits for the caller's goroutine.
type rebalance struct {
	target []client.TopicPartition
	start  Position // of the partitions that are new
	// interim is true if it only gives everything up before a join.
	interim bool
	// before, if set, runs first.
	before func()
}

// Rebalancing reports whether the consumer is joining its group, or the group waits for its next Poll. The group
// waits no longer than MaxPollInterval. It may be called from any goroutine.
func (c *Consumer) Rebalancing() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.member.coordinator != nil && !c.assignmentIsSettled()
}

func (c *Consumer) offer(r *rebalance) {
	c.pending = r
	c.member.reconciled = false
	c.wantPoll.Raise()
}

// offerAll stands in for a group: the consumer gets every partition of its topics.
func (c *Consumer) offerAll(newSubscription bool) {
	all := c.subscribedPartitions()
	isNew := func(tp client.TopicPartition) bool { return c.partitions[tp] == nil }
	switch {
	case newSubscription:
		c.offer(&rebalance{target: all, start: c.firstPosition()})
	case c.readsToEnd() || !slices.ContainsFunc(all, isNew):
	case c.pending != nil:
		// That one's partitions must not start elsewhere, so this waits for the next refresh.
		c.pending.before = c.wantMetadata.Raise
	default:
		// A topic that one broker briefly does not know keeps its positions.
		c.offer(&rebalance{target: append(all, c.owned()...), start: c.config.Reset.forNewPartition()})
	}
}

// carryOutRebalance reports whether there was one.
func (c *Consumer) carryOutRebalance(ctx context.Context) bool {
	c.mu.Lock()
	r := c.pending
	if r == nil {
		c.mu.Unlock()
		return false
	}
	event := client.RebalanceEvent{Member: c.member.GroupMember, Revoked: c.notAmong(r.target)}
	before := r.before
	c.mu.Unlock()

	// The end of a short poll must not cut off a commit.
	ctx, cancel := grace.Extend(ctx)
	defer cancel()
	if before != nil {
		before()
	}
	err := c.revoke(ctx, event.Revoked)

	c.mu.Lock()
	c.noteAutoCommit(err)
	current := c.pending == r // It is not if the membership has ended meanwhile.
	if current {
		c.pending = nil
		c.assignedAt = time.Now()
		c.member.unsavedLoss = nil
		event.Assigned = c.add(r.target, r.start)
	}
	c.mu.Unlock()
	c.wantMember.Raise()
	if c.config.Group != "" {
		notify.Rebalance(&c.config.Client, event)
	}
	if current && !r.interim && c.config.OnAssigned != nil {
		c.config.OnAssigned(ctx, event.Assigned)
	}
	return true
}

// revoke returns the error of the automatic commit.
func (c *Consumer) revoke(ctx context.Context, partitions []client.TopicPartition) (err error) {
	if len(partitions) == 0 {
		return nil
	}
	if c.autoCommits() {
		err = c.commitAndWait(ctx, c.newAutoCommit(false))
	}
	if c.config.OnRevoked != nil && c.subscription.mode == subscribed {
		c.config.OnRevoked(ctx, partitions)
	}
	c.awaitQueuedCommits(ctx) // Asynchronous commits of these partitions are still good.
	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		c.rememberUncommitted(partitions)
	}
	c.remove(partitions)
	return err
}

// lose takes all partitions away at once, because the group has moved on. The caller holds c.mu.
func (c *Consumer) lose(cause error) {
	lost := c.owned()
	if len(lost) > 0 {
		c.member.lost = append(c.member.lost, lost...)
		c.member.lostBy = fmt.Errorf("group %q: %w: %w", c.config.Group, ErrMembershipLost, cause)
		if c.fatal == nil {
			c.warn(c.member.lostBy)
		}
	}
	if c.rememberUncommitted(lost) {
		c.member.unsavedLoss = c.member.lostBy
	}
	c.remove(lost)
	c.setStable(false)
	c.pending = nil
	c.wantPoll.Raise()
}

// reportLost reports whether any partitions were.
func (c *Consumer) reportLost(ctx context.Context) bool {
	c.mu.Lock()
	event := client.RebalanceEvent{Member: c.member.GroupMember, Lost: c.member.lost, Err: c.member.lostBy}
	c.member.lost = nil
	c.mu.Unlock()
	if len(event.Lost) == 0 {
		return false
	}
	c.reportWarnings()
	notify.Rebalance(&c.config.Client, event)
	if c.config.OnLost != nil {
		c.config.OnLost(ctx, event.Lost)
	}
	return true
}
