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

const noGeneration = -1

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
	return &classic{co: co, cooperative: !eager, lastGeneration: noGeneration}
}

func (m *classic) step(ctx context.Context) (time.Duration, error) {
	co := m.co
	co.mu.Lock()
	topics, known := co.subscription.topics, co.subscription.known
	if !m.joined || known && (!slices.Equal(topics, m.topics) || co.assignmentIsOutdated()) {
		m.rejoin = true
	}
	co.setStable(!m.rejoin)
	mayJoin := m.rejoin && known && co.pending == nil
	if mayJoin && !m.cooperative && len(co.partitions) > 0 {
		co.offer(&rebalance{interim: true})
		mayJoin = false
	}
	co.mu.Unlock()

	switch {
	case mayJoin:
		return 0, m.join(ctx, topics)
	case !m.joined:
		return co.config.HeartbeatInterval, nil
	case co.heartbeatIsDue(m.nextHeartbeat):
		return 0, m.heartbeat(ctx)
	default:
		return time.Until(m.nextHeartbeat), nil
	}
}

func (m *classic) heartbeat(ctx context.Context) error {
	member, sent := m.co.Member(), time.Now()
	m.nextHeartbeat = sent
	request := &kmsg.HeartbeatRequest{
		Group: member.Group, Generation: member.Generation,
		MemberID: member.ID, InstanceID: wire.Nullable(member.InstanceID),
	}
	response, err := wire.CallKmsg[*kmsg.HeartbeatResponse](ctx, m.co, nil, wire.Kmsg{Request: request})
	if err != nil {
		return err
	}
	if kafka.Error(response.ErrorCode) == kafka.RebalanceInProgress {
		m.rejoin = true
	} else if response.ErrorCode != 0 {
		return client.ErrorFor(response.ErrorCode, "")
	}
	m.co.renewLease(sent)
	m.nextHeartbeat = sent.Add(m.co.config.HeartbeatInterval)
	return nil
}

// leave keeps a static member's place, so that it can come back without a rebalance.
func (m *classic) leave(ctx context.Context) {
	if member := m.co.Member(); member.ID != "" && member.InstanceID == "" {
		request := wire.Kmsg{Request: &kmsg.LeaveGroupRequest{
			Group: member.Group, MemberID: member.ID, Members: []kmsg.LeaveGroupRequestMember{{MemberID: member.ID}},
		}}
		m.co.sendLeave(ctx, func(ctx context.Context) error {
			response, err := wire.CallKmsg[*kmsg.LeaveGroupResponse](ctx, m.co, nil, request)
			if err != nil {
				return err
			}
			return client.ErrorFor(response.ErrorCode, "")
		})
	}
	m.forget(nil)
}

// forget keeps the member id after ILLEGAL_GENERATION. The coordinator still counts that member, and under a new id
// the next rebalance would wait a whole session for the old one.
func (m *classic) forget(refusal error) {
	id := ""
	if errors.Is(refusal, kafka.IllegalGeneration) {
		id = m.co.Member().ID
	}
	m.joined = false
	m.co.setIdentity(id, noGeneration)
}
