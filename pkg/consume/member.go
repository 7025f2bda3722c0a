package consume

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// kafka-go has no names for these codes.
const (
	fencedMemberEpoch kafka.Error = 110
	staleMemberEpoch  kafka.Error = 113
)

// membership is the consumer's standing in its group.
type membership struct {
	client.GroupMember
	coordinator  *coordinator // nil unless the consumer has subscribed with a group
	stable       bool         // it has had its assignment, and knows of no rebalance
	reconciled   bool         // since it last had something to read, the whole group has been seen to be stable
	lease        time.Time    // until when the coordinator will not have given its partitions away
	heartbeatNow bool         // the coordinator is likely to have news
	trouble      error        // why the last request failed

	lost   []client.TopicPartition // not yet reported
	lostBy error
	// unsavedLoss is set from a loss of partitions with uncommitted positions until the next assignment.
	unsavedLoss error

	polling  bool
	lastPoll time.Time
	// assignedFrom has, on a classic group's leader, all members' topics as they were when it shared them out.
	assignedFrom assign.Group
}

// mayDeliver is false for a member that may have been put out of its group without hearing of it, as after a
// long pause of the process.
func (c *Consumer) mayDeliver() bool {
	return c.member.coordinator == nil || len(c.partitions) == 0 || time.Now().Before(c.member.lease)
}

func (c *Consumer) setPolling(polling bool) {
	if c.member.coordinator == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if polling && now.Sub(c.member.lastPoll) >= c.config.MaxPollInterval {
		c.wantMember.Raise()
	}
	c.member.polling = polling
	c.member.lastPoll = now
}

// setStable is for a caller that holds c.mu.
func (c *Consumer) setStable(stable bool) {
	c.member.stable = stable
	c.member.reconciled = c.member.reconciled && stable
}

// protocol is one of the two ways to be a member. Its methods run on one goroutine at a time.
type protocol interface {
	// step does what is due, and returns how long nothing will be, unless the consumer signals.
	step(ctx context.Context) (idle time.Duration, err error)
	// leave tells the coordinator, if that is called for, and makes the next step a fresh join.
	leave(ctx context.Context)
	// forget makes the next step a join, after the coordinator has refused the member with that error.
	forget(refusal error)
}

// keepMembership runs the protocol, and leaves the group while the caller does not poll.
func (co *coordinator) keepMembership() {
	for failures := 0; ; {
		idle, err := co.turn()
		if co.lifetime.Err() != nil {
			return
		}
		if err == nil {
			failures = 0
			awaitSignal(co.lifetime, co.wantMember, idle)
			continue
		}
		if !co.recoverFrom(err) {
			return
		}
		failures++
		operation := fmt.Sprintf("membership of group %q", co.config.Group)
		backoff.Sleep(co.lifetime, retryDelay(&co.config.Client, operation, failures, err))
	}
}

// recoverFrom reports false if the failure is final.
func (co *coordinator) recoverFrom(err error) bool {
	switch {
	case isExpulsion(err) || errors.Is(err, kafka.IllegalGeneration):
		co.locked(func() { co.lose(explainExpulsion(err)) })
		co.forget(err)
	case client.Retriable(err):
		co.disconnect()
		co.locked(func() { co.member.trouble = err })
	default:
		co.locked(func() {
			co.fail(fmt.Errorf("group %q: %w", co.config.Group, err))
			co.lose(err)
		})
		return false
	}
	return true
}

func isExpulsion(err error) bool {
	return errors.Is(err, kafka.UnknownMemberId) || errors.Is(err, fencedMemberEpoch)
}

func explainExpulsion(err error) error {
	code, _ := errors.AsType[kafka.Error](err)
	return &client.Error{Code: code, Message: "the coordinator heard nothing of it for session.timeout.ms, " +
		"or it held a rebalance up for max.poll.interval.ms"}
}

func (co *coordinator) turn() (idle time.Duration, err error) {
	interval := co.config.MaxPollInterval
	left := interval
	co.mu.Lock()
	if !co.member.polling {
		left -= time.Since(co.member.lastPoll)
	}
	if left <= 0 {
		co.lose(fmt.Errorf("it did not poll for max.poll.interval.ms (%v)", interval))
	}
	co.mu.Unlock()
	if left <= 0 {
		co.leave(co.lifetime)
		return interval, nil
	}

	idle, err = co.step(co.lifetime)
	if err != nil || idle <= 0 {
		return 0, err
	}
	untilCheck, err := co.checkReconciled(co.lifetime)
	return min(idle, left, untilCheck), err
}

// heartbeatIsDue is for a caller that sends one if it is.
func (c *Consumer) heartbeatIsDue(scheduled time.Time) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	due := c.member.heartbeatNow || !time.Now().Before(scheduled)
	c.member.heartbeatNow = false
	return due
}

func (c *Consumer) setIdentity(id string, generation int32) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.member.ID = id
	c.member.Generation = generation
}

// renewLease notes that the coordinator counted the consumer as a member, in response to a request sent at that time.
func (c *Consumer) renewLease(sent time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !time.Now().Before(c.member.lease) {
		c.wantPoll.Raise()
	}
	c.member.lease = sent.Add(c.config.SessionTimeout)
	c.member.trouble = nil
}
