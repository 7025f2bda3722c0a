package consume

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
)

// shareMembership is a share consumer's standing in its group. An assignment only says where to fetch: it holds
// nothing back from other members, so it takes effect at once, and records stay good to acknowledge without it.
type shareMembership struct {
	epoch      int32
	assignment map[client.TopicID][]int32
	assignedAt time.Time
	trouble    error // why the last heartbeat failed
}

// keepMembership sends heartbeats, and leaves the group while the caller does not poll.
func (c *ShareConsumer) keepMembership() {
	for early := 0; c.lifetime.Err() == nil; {
		if c.isNeglected() {
			c.leave(c.lifetime)
			c.wantHeartbeat.Await(c.lifetime)
			continue
		}
		interval, alive := c.heartbeat()
		if !alive {
			return
		}
		// The coordinator first has to set up a topic that is new to the group, which takes it a moment.
		c.mu.Lock()
		if c.awaitsAssignment() {
			early++
			interval = backoff.Delay(c.config.Client.RetryBackoff/4, interval, early)
		} else {
			early = 0
		}
		c.mu.Unlock()
		awaitSignal(c.lifetime, c.wantHeartbeat, min(interval, c.config.MaxPollInterval))
	}
}

func (c *ShareConsumer) isNeglected() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.polling && time.Since(c.lastPoll) >= c.config.MaxPollInterval
}

// awaitsAssignment is true before the join, and while a topic exists of which the member has nothing yet.
func (c *ShareConsumer) awaitsAssignment() bool {
	exists := func(name string) bool { return len(c.layout.Topic(name).Partitions) > 0 }
	return c.member.epoch == joiningEpoch || len(c.member.assignment) == 0 && slices.ContainsFunc(c.topics, exists)
}

// heartbeat returns when the next one is due, or false after a failure that is final.
func (c *ShareConsumer) heartbeat() (interval time.Duration, alive bool) {
	var response *kmsg.ShareGroupHeartbeatResponse
	err := c.client.Retry(c.lifetime, func(ctx context.Context) (err error) {
		request := &kmsg.ShareGroupHeartbeatRequest{RackID: wire.Nullable(c.config.Rack)}
		c.locked(func() {
			request.MemberEpoch = c.member.epoch
			request.SubscribedTopicNames = c.topics
		})
		response, err = c.sendHeartbeat(ctx, request)
		if ctx.Err() == nil {
			c.locked(func() { c.member.trouble = err })
		}
		return err
	})

	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.lifetime.Err() != nil:
		return 0, false
	case isExpulsion(err):
		c.member.trouble = nil
		c.member.epoch = joiningEpoch
		c.assign(nil)
		return c.config.Client.RetryBackoff, true
	case client.Retriable(err) && c.layout.seen:
		return c.config.Client.RetryBackoff, true
	case errors.Is(err, kafka.UnsupportedVersion):
		c.fail(fmt.Errorf("share groups need Kafka 4.1 or later, with share.version at 1 or more: %w", err))
		return 0, false
	case err != nil:
		c.fail(err)
		return 0, false
	}

	if c.member.epoch == joiningEpoch {
		c.member.assignedAt = time.Now()
	}
	c.member.epoch = response.MemberEpoch
	if response.Assignment != nil {
		assignment := map[client.TopicID][]int32{}
		for _, topic := range response.Assignment.TopicPartitions {
			assignment[topic.TopicID] = slices.Sorted(slices.Values(topic.Partitions))
		}
		c.assign(assignment)
	}
	return max(time.Duration(response.HeartbeatIntervalMillis)*time.Millisecond, time.Millisecond), true
}

func (c *ShareConsumer) sendHeartbeat(
	ctx context.Context, request *kmsg.ShareGroupHeartbeatRequest,
) (*kmsg.ShareGroupHeartbeatResponse, error) {
	request.GroupID = c.config.Group
	request.MemberID = c.memberID
	to := client.GroupCoordinator(c.config.Group)
	response, err := wire.CallKmsg[*kmsg.ShareGroupHeartbeatResponse](ctx, c.client, to, wire.Kmsg{Request: request})
	if err != nil {
		return nil, err
	}
	return response, client.ErrorFor(response.ErrorCode, wire.Text(response.ErrorMessage))
}

// leave makes one brief attempt. If that fails, the coordinator finds out when the session ends.
func (c *ShareConsumer) leave(ctx context.Context) {
	c.mu.Lock()
	joined := c.member.epoch != joiningEpoch
	c.member.epoch = joiningEpoch
	c.assign(nil)
	c.mu.Unlock()
	if joined {
		ctx, cancel := context.WithTimeout(ctx, grace.Period)
		defer cancel()
		_, _ = c.sendHeartbeat(ctx, &kmsg.ShareGroupHeartbeatRequest{MemberEpoch: leavingEpoch})
	}
}

// assign is for a caller that holds c.mu.
func (c *ShareConsumer) assign(assignment map[client.TopicID][]int32) {
	if len(c.member.assignment) == 0 && len(assignment) > 0 {
		c.member.assignedAt = time.Now()
	}
	c.member.assignment = assignment
	c.route()
	if c.unrouted != nil {
		c.wantMetadata.Raise()
	}
}
