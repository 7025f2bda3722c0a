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

// consumerProtocol is membership by KIP-848: heartbeats bring assignments, and say which have been carried out.
type consumerProtocol struct {
	co *coordinator

	id            string
	epoch         int32
	nextHeartbeat time.Time
	topics        []string // as the coordinator has them

	// An assignment is received, then offered to Poll, and then owned. Each is nil before there is one.
	received, offered, owned []topicShare
}

func (m *consumerProtocol) step(ctx context.Context) (time.Duration, error) {
	co := m.co
	co.mu.Lock()
	topics, known := co.subscription.topics, co.subscription.known
	carriedOut := m.reconcile()
	news := carriedOut || known && !slices.Equal(topics, m.topics)
	co.setStable(m.owned != nil && m.received == nil && m.offered == nil && !news)
	co.mu.Unlock()

	switch {
	case m.epoch == joiningEpoch && !known:
		return co.config.HeartbeatInterval, nil
	case news || co.heartbeatIsDue(m.nextHeartbeat):
		return 0, m.heartbeat(ctx, topics)
	default:
		return time.Until(m.nextHeartbeat), nil
	}
}

// reconcile moves an assignment on, and reports whether the coordinator should hear of it. The caller holds c.mu.
func (m *consumerProtocol) reconcile() (carriedOut bool) {
	co := m.co
	if co.pending != nil {
		return false
	}
	if m.offered != nil {
		m.owned = m.offered
		m.offered = nil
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
	m.offered = m.received
	m.received = nil
	co.offer(&rebalance{target: bytopic.Flatten[client.TopicPartition](target), start: co.firstPosition()})
	return false
}

// heartbeat always says everything, so that it makes no difference which earlier ones arrived.
func (m *consumerProtocol) heartbeat(ctx context.Context, topics []string) error {
	if m.id == "" {
		m.id = newMemberID()
	}
	config, sent := &m.co.config, time.Now()
	m.nextHeartbeat = sent
	response, err := m.send(ctx, &kmsg.ConsumerGroupHeartbeatRequest{
		MemberEpoch:            m.epoch,
		RebalanceTimeoutMillis: int32(config.MaxPollInterval.Milliseconds()),
		RackID:                 wire.Nullable(config.Rack),
		SubscribedTopicNames:   append([]string{}, topics...),
		ServerAssignor:         wire.Nullable(config.RemoteAssignor),
		Topics:                 append([]topicShare{}, m.owned...),
	})
	if errors.Is(err, kafka.UnsupportedVersion) {
		return fmt.Errorf("group.protocol=consumer needs Kafka 4: %w", err)
	}
	if err != nil {
		return err
	}

	if response.MemberID != nil {
		m.id = *response.MemberID
	}
	m.epoch = response.MemberEpoch
	m.topics = topics
	m.nextHeartbeat = sent.Add(time.Duration(response.HeartbeatIntervalMillis) * time.Millisecond)
	m.co.setIdentity(m.id, m.epoch)
	m.co.renewLease(sent)
	if response.Assignment != nil {
		m.receive(response.Assignment.Topics)
	}
	return nil
}

// newMemberID is a UUID as Kafka writes them.
func newMemberID() string {
	var id client.TopicID
	_, _ = rand.Read(id[:]) // It never fails.
	return id.String()
}

// receive keeps an assignment, unless it repeats the latest.
func (m *consumerProtocol) receive(topics []kmsg.ConsumerGroupHeartbeatResponseAssignmentTopic) {
	shares := []topicShare{}
	for _, topic := range topics {
		partitions := slices.Sorted(slices.Values(topic.Partitions))
		shares = append(shares, topicShare{TopicID: topic.TopicID, Partitions: partitions})
	}
	slices.SortFunc(shares, func(a, b topicShare) int { return slices.Compare(a.TopicID[:], b.TopicID[:]) })
	latest := m.offered
	if latest == nil {
		latest = m.owned
	}
	m.received = shares
	if latest != nil && slices.EqualFunc(shares, latest, sameShare) {
		m.received = nil
	}
}

func sameShare(a, b topicShare) bool {
	return a.TopicID == b.TopicID && slices.Equal(a.Partitions, b.Partitions)
}

func (m *consumerProtocol) send(
	ctx context.Context, request *kmsg.ConsumerGroupHeartbeatRequest,
) (*kmsg.ConsumerGroupHeartbeatResponse, error) {
	request.Group = m.co.config.Group
	request.MemberID = m.id
	request.InstanceID = wire.Nullable(m.co.config.InstanceID)
	response, err := wire.CallKmsg[*kmsg.ConsumerGroupHeartbeatResponse](ctx, m.co, nil, wire.Kmsg{Request: request})
	if err != nil {
		return nil, err
	}
	return response, client.ErrorFor(response.ErrorCode, wire.Text(response.ErrorMessage))
}

// leave has a static member's partitions kept for its return.
func (m *consumerProtocol) leave(ctx context.Context) {
	request := &kmsg.ConsumerGroupHeartbeatRequest{MemberEpoch: leavingEpoch, RebalanceTimeoutMillis: -1}
	if m.co.config.InstanceID != "" {
		request.MemberEpoch = leavingBrieflyEpoch
	}
	if m.id != "" {
		m.co.sendLeave(ctx, func(ctx context.Context) error {
			_, err := m.send(ctx, request)
			return err
		})
	}
	m.forget(nil)
	m.id = ""
}

func (m *consumerProtocol) forget(error) {
	*m = consumerProtocol{co: m.co, id: m.id}
	m.co.setIdentity("", noGeneration)
}
