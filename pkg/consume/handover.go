package consume

import (
	"context"
	"slices"

	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
)

// handover is a change of assignment that waits for the caller's goroutine.
type handover struct {
	target []client.TopicPartition
	start  Position // of the partitions that are new
	// interim is true if it only gives everything up before a join.
	interim bool
	// before, if set, runs first.
	before func()
}

func (c *Consumer) offer(h *handover) {
	c.handover = h
	c.wantPoll.Raise()
}

// offerAll stands in for a group: the consumer gets every partition of its topics.
func (c *Consumer) offerAll(all []client.TopicPartition, newSubscription bool) {
	h := &handover{target: all, start: c.firstPosition()}
	switch isNew := func(tp client.TopicPartition) bool { return c.partitions[tp] == nil }; {
	case newSubscription:
	case c.handover != nil: // That one's partitions must not start elsewhere, so this waits for the next refresh.
		return
	case c.config.Until.kind != nowhere || !slices.ContainsFunc(all, isNew):
		return
	default:
		// A topic that one broker briefly does not know keeps its positions.
		h.target = append(h.target, c.owned()...)
		if h.start == End() { // A partition that appears later has only new records.
			h.start = Beginning()
		}
	}
	c.offer(h)
}

// carryOutHandover reports whether there was one.
func (c *Consumer) carryOutHandover(ctx context.Context) bool {
	c.mu.Lock()
	h := c.handover
	if h == nil {
		c.mu.Unlock()
		return false
	}
	revoked := c.notAmong(h.target)
	c.mu.Unlock()

	// The end of a short poll must not cut off a commit.
	ctx, cancel := grace.Extend(ctx)
	defer cancel()
	if h.before != nil {
		h.before()
	}
	_ = c.revoke(ctx, revoked) // If the commit fails, the next owner repeats those records.

	c.mu.Lock()
	var added []client.TopicPartition
	current := c.handover == h // It is not if the membership has ended meanwhile.
	if current {
		c.handover, added = nil, c.add(h.target, h.start)
	}
	c.mu.Unlock()
	c.wantMember.Raise()
	if current && !h.interim && c.config.OnAssigned != nil {
		c.config.OnAssigned(ctx, added)
	}
	return true
}

// revoke returns the error of the automatic commit.
func (c *Consumer) revoke(ctx context.Context, partitions []client.TopicPartition) (err error) {
	if len(partitions) == 0 {
		return nil
	}
	if c.autoCommits() {
		err = c.Commit(ctx)
	}
	if c.config.OnRevoked != nil && c.subscription.mode == subscribed {
		c.config.OnRevoked(ctx, partitions)
	}
	if c.config.Group != "" {
		_ = c.commitAndWait(ctx, &commit{}) // Asynchronous commits of these partitions are still good.
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.remove(partitions)
	return err
}

// lose takes all partitions away at once, because the group has moved on. The caller holds c.mu.
func (c *Consumer) lose() {
	lost := c.owned()
	c.remove(lost)
	c.member.lost, c.member.stable, c.handover = append(c.member.lost, lost...), false, nil
	c.wantPoll.Raise()
}

// reportLost reports whether any were.
func (c *Consumer) reportLost(ctx context.Context) bool {
	c.mu.Lock()
	lost := c.member.lost
	c.member.lost = nil
	c.mu.Unlock()
	if len(lost) > 0 && c.config.OnLost != nil {
		c.config.OnLost(ctx, lost)
	}
	return len(lost) > 0
}

// assignmentIsFinal is false while partitions may be about to come.
func (c *Consumer) assignmentIsFinal() bool {
	s := &c.subscription
	return s.mode == assigned || s.known && c.handover == nil && (c.config.Group == "" || c.member.stable)
}
