package consume

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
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
	coordinator *coordinator // nil unless the consumer has subscribed with a group
	stable      bool         // it has had its assignment, and knows of no rebalance
	lease       time.Time    // until when the coordinator will not have given its partitions away
	lost        []client.TopicPartition
	trouble     error // why the last request failed

	polling  bool
	lastPoll time.Time
	// assignedFrom has, on a classic group's leader, the sizes of all members' topics as it shared them out.
	assignedFrom map[string]int32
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
	c.member.polling, c.member.lastPoll = polling, now
}

// protocol is one of the two ways to be a member. Its methods run on one goroutine at a time.
type protocol interface {
	// step does what is due, and returns how long nothing will be, unless the consumer signals.
	step(ctx context.Context) (idle time.Duration, err error)
	// leave tells the coordinator, if that is called for, and makes the next step a fresh join.
	leave(ctx context.Context)
	// forget makes the next step a fresh join.
	forget()
}

// keepMembership runs the protocol, and leaves the group while the caller does not poll.
func (co *coordinator) keepMembership() {
	for failures := 0; co.lifetime.Err() == nil; {
		idle, err := co.turn()
		switch {
		case co.lifetime.Err() != nil:
			return
		case err == nil:
			failures = 0
		case errors.Is(err, kafka.UnknownMemberId) || errors.Is(err, kafka.IllegalGeneration) || errors.Is(err, fencedMemberEpoch):
			co.locked(co.lose)
			co.forget()
			continue
		case !client.Retriable(err):
			co.locked(func() {
				co.lose()
				co.fail(fmt.Errorf("group %q: %w", co.config.Group, err))
			})
			return
		default:
			failures++
			co.disconnect()
			co.locked(func() { co.member.trouble = err })
			backoff.Sleep(co.lifetime, backoff.Delay(co.config.Client.RetryBackoff, co.config.Client.RetryBackoffMax, failures))
			continue
		}

		timer := time.NewTimer(idle)
		select {
		case <-co.wantMember:
		case <-timer.C:
		case <-co.lifetime.Done():
		}
		timer.Stop()
	}
}

func (co *coordinator) turn() (idle time.Duration, err error) {
	co.mu.Lock()
	left := co.config.MaxPollInterval
	if !co.member.polling {
		left -= time.Since(co.member.lastPoll)
	}
	if left <= 0 {
		co.lose()
	}
	co.mu.Unlock()
	if left <= 0 {
		co.leave(co.lifetime)
		return co.config.MaxPollInterval, nil
	}
	idle, err = co.step(co.lifetime)
	return min(idle, left), err
}

func (c *Consumer) locked(work func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	work()
}

// renewLease notes that the coordinator counted the consumer as a member, in answer to a request sent at that time.
func (c *Consumer) renewLease(sent time.Time) {
	c.locked(func() {
		if !time.Now().Before(c.member.lease) {
			c.wantPoll.Raise()
		}
		c.member.lease, c.member.trouble = sent.Add(c.config.SessionTimeout), nil
	})
}
