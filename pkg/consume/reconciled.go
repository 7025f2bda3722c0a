package consume

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/describegroups"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
)

// A member's own assignment does not show whether more is on its way. Under the consumer protocol and with cooperative
// assignors, a partition reaches its new owner only after the old one has given it up, or has timed out. So a member
// with nothing left to read asks the coordinator about the whole group before it believes that.

const stableState = "Stable"

// groupView is a coordinator's description of a group.
type groupView struct {
	stable bool
	owners map[client.TopicPartition]string // member ids
}

// assignmentIsSettled is false while this consumer knows of a change.
func (c *Consumer) assignmentIsSettled() bool {
	s := &c.subscription
	return s.mode == assigned || s.known && c.pending == nil && (c.config.Group == "" || c.member.stable)
}

// assignmentIsFinal is false while partitions may be about to come.
func (c *Consumer) assignmentIsFinal() bool { return c.assignmentIsSettled() && !c.mustAskGroup() }

func (c *Consumer) mustAskGroup() bool {
	return c.member.coordinator != nil && c.unfinished == 0 && !c.member.reconciled
}

// checkReconciled returns how long it is until it should be called again.
func (co *coordinator) checkReconciled(ctx context.Context) (time.Duration, error) {
	co.mu.Lock()
	needed := co.assignmentIsSettled() && co.mustAskGroup()
	holdsAll := needed && !slices.ContainsFunc(co.subscribedPartitions(), func(tp client.TopicPartition) bool {
		return co.partitions[tp] == nil
	})
	co.mu.Unlock()
	if !needed {
		co.descriptions = 0
		return co.config.MaxPollInterval, nil
	}
	if holdsAll {
		co.locked(co.setReconciled)
		return 0, nil
	}
	if wait := time.Until(co.nextDescription); wait > 0 {
		return wait, nil
	}

	view, err := co.describe(ctx)
	// A classic group that may not be described costs this check, and so does any group that is read without an end.
	unavailable := err != nil && !client.Retriable(err) && (co.config.Protocol == ClassicProtocol || !co.readsToEnd())
	if err != nil && !unavailable {
		return 0, fmt.Errorf("asking whether the group has reconciled: %w", err)
	}
	co.mu.Lock()
	defer co.mu.Unlock()
	if unavailable && co.descriptions > 0 || co.agreesWith(view) {
		co.setReconciled()
		return 0, nil
	}
	co.descriptions++
	settings := &co.config.Client
	co.nextDescription = time.Now().Add(backoff.Delay(settings.RetryBackoff, settings.RetryBackoffMax, co.descriptions))
	co.member.heartbeatNow = true // It brings what the group has for this member sooner.
	return 0, nil
}

func (c *Consumer) setReconciled() {
	if !c.assignmentIsSettled() || c.unfinished > 0 {
		return
	}
	c.member.reconciled = true
	c.assignedAt = time.Now()
	c.wantPoll.Raise()
}

// agreesWith reports whether every subscribed partition has its owner, and this consumer has all of its own.
func (c *Consumer) agreesWith(view groupView) bool {
	for _, tp := range c.subscribedPartitions() {
		owner, owned := view.owners[tp]
		if !owned || (owner == c.member.ID) != (c.partitions[tp] != nil) {
			return false
		}
	}
	return view.stable
}

func (co *coordinator) describe(ctx context.Context) (groupView, error) {
	if co.config.Protocol == ConsumerProtocol {
		return co.describeConsumerGroup(ctx)
	}
	view, err := co.describeClassicGroup(ctx)
	if errors.Is(err, kafka.GroupIdNotFound) { // One member of the consumer protocol converts the whole group.
		return co.describeConsumerGroup(ctx)
	}
	return view, err
}

func (co *coordinator) describeClassicGroup(ctx context.Context) (groupView, error) {
	request := &describegroups.Request{Groups: []string{co.config.Group}}
	response, err := wire.Call[*describegroups.Response](ctx, co, nil, request)
	if err != nil || len(response.Groups) != 1 {
		return groupView{}, err
	}
	group := response.Groups[0]
	if group.GroupState == "Dead" {
		return groupView{}, &client.Error{Code: kafka.GroupIdNotFound}
	}
	view := groupView{stable: group.GroupState == stableState, owners: map[client.TopicPartition]string{}}
	for _, member := range group.Members {
		share, err := wire.DecodeShare(member.MemberAssignment)
		if err != nil {
			return groupView{}, err
		}
		for _, tp := range bytopic.Flatten[client.TopicPartition](share.Partitions) {
			view.owners[tp] = member.MemberID
		}
	}
	return view, client.ErrorFor(group.ErrorCode, "")
}

func (co *coordinator) describeConsumerGroup(ctx context.Context) (groupView, error) {
	request := wire.Kmsg{Request: &kmsg.ConsumerGroupDescribeRequest{Groups: []string{co.config.Group}}}
	response, err := wire.CallKmsg[*kmsg.ConsumerGroupDescribeResponse](ctx, co, nil, request)
	if err != nil || len(response.Groups) != 1 {
		return groupView{}, err
	}
	group := response.Groups[0]
	view := groupView{stable: group.State == stableState, owners: map[client.TopicPartition]string{}}
	for _, member := range group.Members {
		view.stable = view.stable && member.MemberEpoch == group.AssignmentEpoch
		for _, topic := range member.Assignment.TopicPartitions {
			for _, id := range topic.Partitions {
				view.owners[client.TopicPartition{Topic: topic.Topic, Partition: id}] = member.MemberID
			}
		}
	}
	return view, client.ErrorFor(group.ErrorCode, wire.Text(group.ErrorMessage))
}
