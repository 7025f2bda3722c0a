package consume

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// classic is membership by JoinGroup, SyncGroup and Heartbeat.
type classic struct {
	co *coordinator
	// cooperative is true only if all assignors are, since the group may choose any of them.
	cooperative bool

	joined        bool // it has a generation, and sends heartbeats
	rejoin        bool
	nextHeartbeat time.Time
	topics        []string // as of the last join

	lastShare      assign.Partitions
	lastGeneration int32
}

func newClassic(co *coordinator) *classic {
	eager := slices.ContainsFunc(co.config.Assignors, func(a assign.Assignor) bool { return !a.Cooperative })
	return &classic{co: co, cooperative: !eager, lastGeneration: -1}
}

func (m *classic) step(ctx context.Context) (time.Duration, error) {
	co := m.co
	co.mu.Lock()
	topics := co.subscription.topics
	m.rejoin = m.rejoin || !m.joined || co.subscription.known && (!slices.Equal(topics, m.topics) || co.topicsHaveGrown())
	co.member.stable = !m.rejoin
	mayJoin := m.rejoin && co.subscription.known && co.handover == nil
	if mayJoin && !m.cooperative && len(co.partitions) > 0 {
		co.offer(&handover{interim: true})
		mayJoin = false
	}
	co.mu.Unlock()

	switch {
	case mayJoin:
		return 0, m.join(ctx, topics)
	case !m.joined:
		return co.config.HeartbeatInterval, nil
	case time.Now().Before(m.nextHeartbeat):
		return time.Until(m.nextHeartbeat), nil
	default:
		return 0, m.heartbeat(ctx)
	}
}

// topicsHaveGrown tells the leader that its assignment is out of date.
func (c *Consumer) topicsHaveGrown() bool {
	for topic, partitions := range c.member.assignedFrom {
		if len(c.layout.Topic(topic).Partitions) > int(partitions) {
			return true
		}
	}
	return false
}

func (m *classic) heartbeat(ctx context.Context) error {
	member, sent := m.co.Member(), time.Now()
	reply, err := wire.CallKmsg[*kmsg.HeartbeatResponse](ctx, m.co, nil, wire.Kmsg{Request: &kmsg.HeartbeatRequest{
		Group: member.Group, Generation: member.Generation, MemberID: member.ID, InstanceID: wire.Nullable(member.InstanceID),
	}})
	if err != nil {
		return err
	}
	if err = client.ErrorFor(reply.ErrorCode, ""); errors.Is(err, kafka.RebalanceInProgress) {
		m.rejoin, err = true, nil
	}
	if err == nil {
		m.co.renewLease(sent)
		m.nextHeartbeat = sent.Add(m.co.config.HeartbeatInterval)
	}
	return err
}

// leave keeps a static member's place, so that it can come back without a rebalance.
func (m *classic) leave(ctx context.Context) {
	if member := m.co.Member(); member.ID != "" && member.InstanceID == "" {
		m.co.sayGoodbye(ctx, func(ctx context.Context) error {
			request := &kmsg.LeaveGroupRequest{Group: member.Group, Members: []kmsg.LeaveGroupRequestMember{{MemberID: member.ID}}}
			reply, err := wire.CallKmsg[*kmsg.LeaveGroupResponse](ctx, m.co, nil, wire.Kmsg{Request: request})
			if err != nil {
				return err
			}
			return client.ErrorFor(reply.ErrorCode, "")
		})
	}
	m.forget()
}

func (m *classic) forget() {
	m.joined = false
	m.co.locked(func() { m.co.member.ID, m.co.member.Generation = "", -1 })
}
