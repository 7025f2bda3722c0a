package consume

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
)

// The member epochs that have a meaning of their own.
const (
	joiningEpoch        = 0
	leavingEpoch        = -1
	leavingBrieflyEpoch = -2
)

type topicShare = kmsg.ConsumerGroupHeartbeatRequestTopic

// serverSide is membership by KIP-848: heartbeats bring assignments, and say which have been carried out.
type serverSide struct {
	co *coordinator

	id            string
	epoch         int32
	nextHeartbeat time.Time
	topics        []string // as the coordinator has them

	// An assignment is received, then offered to Poll, and then owned. Each is nil before there is one.
	received, offered, owned []topicShare
}

func (m *serverSide) step(ctx context.Context) (time.Duration, error) {
	co := m.co
	co.mu.Lock()
	topics, known := co.subscription.topics, co.subscription.known
	news := m.reconcile() || known && !slices.Equal(topics, m.topics)
	co.member.stable = m.owned != nil && m.received == nil && m.offered == nil && !news
	co.mu.Unlock()

	switch {
	case m.epoch == joiningEpoch && !known:
		return co.config.HeartbeatInterval, nil
	case !news && time.Now().Before(m.nextHeartbeat):
		return time.Until(m.nextHeartbeat), nil
	default:
		return 0, m.heartbeat(ctx, topics)
	}
}

// reconcile moves an assignment on, and reports whether the coordinator should hear of it. The caller holds the lock.
func (m *serverSide) reconcile() (carriedOut bool) {
	co := m.co
	if co.handover != nil {
		return false
	}
	if m.offered != nil {
		m.owned, m.offered = m.offered, nil
		return true
	}
	if m.received == nil {
		return false
	}

	names, target := map[client.TopicID]string{}, map[string][]int32{}
	for _, topic := range co.layout.Topics {
		names[topic.ID] = topic.Name
	}
	for _, share := range m.received {
		name, known := names[share.TopicID]
		if !known {
			co.wantMetadata.Raise()
			return false
		}
		target[name] = share.Partitions
	}
	m.offered, m.received = m.received, nil
	co.offer(&handover{target: bytopic.Flatten[client.TopicPartition](target), start: co.firstPosition()})
	return false
}

// heartbeat always says everything, so that it makes no difference which earlier ones arrived.
func (m *serverSide) heartbeat(ctx context.Context, topics []string) error {
	if m.id == "" {
		var id client.TopicID
		_, _ = rand.Read(id[:]) // It never fails.
		m.id = id.String()
	}
	config, sent := &m.co.config, time.Now()
	m.nextHeartbeat = sent
	reply, err := m.send(ctx, &kmsg.ConsumerGroupHeartbeatRequest{
		MemberEpoch: m.epoch, RebalanceTimeoutMillis: int32(config.MaxPollInterval.Milliseconds()), RackID: wire.Nullable(config.Rack),
		SubscribedTopicNames: append([]string{}, topics...), ServerAssignor: wire.Nullable(config.RemoteAssignor),
		Topics: append([]topicShare{}, m.owned...),
	})
	if errors.Is(err, kafka.UnsupportedVersion) {
		return fmt.Errorf("group.protocol=consumer needs Kafka 4: %w", err)
	} else if err != nil {
		return err
	}

	if reply.MemberID != nil {
		m.id = *reply.MemberID
	}
	m.epoch, m.topics = reply.MemberEpoch, topics
	m.nextHeartbeat = sent.Add(time.Duration(reply.HeartbeatIntervalMillis) * time.Millisecond)
	m.co.locked(func() { m.co.member.ID, m.co.member.Generation = m.id, m.epoch })
	m.co.renewLease(sent)
	if reply.Assignment != nil {
		m.receive(reply.Assignment.Topics)
	}
	return nil
}

// receive keeps an assignment, unless it repeats the latest.
func (m *serverSide) receive(topics []kmsg.ConsumerGroupHeartbeatResponseAssignmentTopic) {
	shares := []topicShare{}
	for _, topic := range topics {
		shares = append(shares, topicShare{TopicID: topic.TopicID, Partitions: slices.Sorted(slices.Values(topic.Partitions))})
	}
	slices.SortFunc(shares, func(a, b topicShare) int { return slices.Compare(a.TopicID[:], b.TopicID[:]) })
	latest := m.offered
	if latest == nil {
		latest = m.owned
	}
	if m.received = shares; latest != nil && slices.EqualFunc(shares, latest, sameShare) {
		m.received = nil
	}
}

func sameShare(a, b topicShare) bool {
	return a.TopicID == b.TopicID && slices.Equal(a.Partitions, b.Partitions)
}

func (m *serverSide) send(ctx context.Context, request *kmsg.ConsumerGroupHeartbeatRequest) (*kmsg.ConsumerGroupHeartbeatResponse, error) {
	request.Group, request.MemberID, request.InstanceID = m.co.config.Group, m.id, wire.Nullable(m.co.config.InstanceID)
	reply, err := wire.CallKmsg[*kmsg.ConsumerGroupHeartbeatResponse](ctx, m.co, nil, wire.Kmsg{Request: request})
	if err != nil {
		return nil, err
	}
	return reply, client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
}

// leave has a static member's partitions kept for its return.
func (m *serverSide) leave(ctx context.Context) {
	request := &kmsg.ConsumerGroupHeartbeatRequest{MemberEpoch: leavingEpoch, RebalanceTimeoutMillis: -1}
	if m.co.config.InstanceID != "" {
		request.MemberEpoch = leavingBrieflyEpoch
	}
	if m.id != "" {
		m.co.sayGoodbye(ctx, func(ctx context.Context) error {
			_, err := m.send(ctx, request)
			return err
		})
	}
	m.forget()
	m.id = ""
}

func (m *serverSide) forget() {
	*m = serverSide{co: m.co, id: m.id}
	m.co.locked(func() { m.co.member.ID, m.co.member.Generation = "", -1 })
}
