package consume

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	kafkaprotocol "github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/joingroup"
	"github.com/segmentio/kafka-go/protocol/syncgroup"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// join makes one attempt at a generation and its share. A nil error with m.rejoin still set asks for another at once.
func (m *classic) join(ctx context.Context, topics []string) error {
	co := m.co
	if err := m.checkStaticMembership(ctx); err != nil {
		return err
	}
	request := wire.Patiently(m.joinRequest(topics), co.config.MaxPollInterval)
	joined, err := wire.Call[*joingroup.Response](ctx, co, nil, request)
	if err != nil {
		return err
	}
	switch kafka.Error(joined.ErrorCode) {
	case 0:
	case kafka.MemberIDRequired:
		co.setIdentity(joined.MemberID, noGeneration)
		return nil
	case kafka.RebalanceInProgress:
		return nil
	default:
		return client.ErrorFor(joined.ErrorCode, "")
	}
	co.setIdentity(joined.MemberID, joined.GenerationID)
	co.locked(func() {
		co.member.trouble = nil
		co.member.assignedFrom = assign.Group{}
		// A static member is not told if it leads the group that it returns to. Should it lead, nobody else will
		// notice new partitions.
		if co.config.InstanceID != "" {
			co.member.assignedFrom = describeTopics(co.layout.Metadata, topics, false)
		}
	})

	isChosen := func(a assign.Assignor) bool { return a.Name == joined.ProtocolName }
	chosen := slices.IndexFunc(co.config.Assignors, isChosen)
	if chosen < 0 {
		return fmt.Errorf("the coordinator chose the assignor %q, which was not offered", joined.ProtocolName)
	}
	m.topics = topics
	return m.sync(ctx, joined, co.config.Assignors[chosen])
}

// checkStaticMembership keeps an old version of JoinGroup from dropping the instance id without a word.
func (m *classic) checkStaticMembership(ctx context.Context) error {
	const firstWithInstanceID = 5
	if m.co.config.InstanceID == "" {
		return nil
	}
	if err := m.co.connect(ctx); err != nil {
		return err
	}
	if m.co.conn.Capabilities().MaxVersion(kafkaprotocol.JoinGroup) < firstWithInstanceID {
		return &client.Error{Code: kafka.UnsupportedVersion, Message: "the broker does not support group.instance.id"}
	}
	return nil
}

func (m *classic) joinRequest(topics []string) *joingroup.Request {
	config, member := &m.co.config, m.co.Member()
	request := &joingroup.Request{
		GroupID: member.Group, MemberID: member.ID, GroupInstanceID: member.InstanceID,
		ProtocolType:       wire.ConsumerProtocol,
		SessionTimeoutMS:   int32(config.SessionTimeout.Milliseconds()),
		RebalanceTimeoutMS: int32(config.MaxPollInterval.Milliseconds()),
	}
	owned := bytopic.Group(m.co.Assignment())
	for _, assignor := range config.Assignors {
		s := wire.Subscription{Topics: topics, Owned: owned, Generation: m.lastGeneration, Rack: config.Rack}
		if assignor.UserData != nil {
			s.UserData = assignor.UserData(assign.Member{
				ID: member.ID, InstanceID: member.InstanceID, Rack: config.Rack,
				Topics: topics, Owned: m.lastShare, Generation: m.lastGeneration,
			})
		}
		offered := joingroup.RequestProtocol{Name: assignor.Name, Metadata: wire.EncodeSubscription(s)}
		request.Protocols = append(request.Protocols, offered)
	}
	return request
}

func (m *classic) sync(ctx context.Context, joined *joingroup.Response, assignor assign.Assignor) error {
	co := m.co
	request := &syncgroup.Request{
		GroupID: co.config.Group, GenerationID: joined.GenerationID,
		MemberID: joined.MemberID, GroupInstanceID: co.config.InstanceID,
		ProtocolType: wire.ConsumerProtocol, ProtocolName: assignor.Name,
	}
	if joined.LeaderID == joined.MemberID {
		assignments, err := m.lead(ctx, joined.Members, assignor)
		if err != nil {
			return err
		}
		request.Assignments = assignments
	}
	response, err := wire.Call[*syncgroup.Response](ctx, co, nil, wire.Patiently(request, co.config.SessionTimeout))
	if err != nil || kafka.Error(response.ErrorCode) == kafka.RebalanceInProgress {
		return err
	}
	if err := client.ErrorFor(response.ErrorCode, ""); err != nil {
		return err
	}
	share, err := wire.DecodeShare(response.Assignments)
	if err != nil {
		return err
	}
	m.lastGeneration = joined.GenerationID
	m.accept(assign.Share{Partitions: share.Partitions, UserData: share.UserData}, assignor)
	return nil
}

func (m *classic) accept(share assign.Share, assignor assign.Assignor) {
	co, now := m.co, time.Now()
	co.renewLease(now)
	m.joined = true
	m.nextHeartbeat = now.Add(co.config.HeartbeatInterval)
	m.lastShare = share.Partitions

	r := &rebalance{target: bytopic.Flatten[client.TopicPartition](share.Partitions), start: co.firstPosition()}
	if assignor.OnAssignment != nil {
		r.before = func() { assignor.OnAssignment(share) }
	}
	co.mu.Lock()
	defer co.mu.Unlock()
	m.rejoin = len(co.notAmong(r.target)) > 0 // What it gives up finds its next owner in another round.
	co.offer(r)
}
