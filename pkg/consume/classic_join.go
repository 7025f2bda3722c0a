package consume

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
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
	joined, err := wire.Call[*joingroup.Response](ctx, co, nil, wire.Patiently(m.joinRequest(topics), co.config.MaxPollInterval))
	if err != nil {
		return err
	}
	switch kafka.Error(joined.ErrorCode) {
	case 0:
	case kafka.MemberIDRequired:
		co.locked(func() { co.member.ID = joined.MemberID })
		return nil
	case kafka.RebalanceInProgress:
		return nil
	default:
		return client.ErrorFor(joined.ErrorCode, "")
	}
	co.locked(func() {
		co.member.ID, co.member.Generation, co.member.assignedFrom = joined.MemberID, joined.GenerationID, m.watchedSizes(topics)
	})

	chosen := slices.IndexFunc(co.config.Assignors, func(a assign.Assignor) bool { return a.Name == joined.ProtocolName })
	if chosen < 0 {
		return fmt.Errorf("the coordinator chose the assignor %q, which was not offered", joined.ProtocolName)
	}
	m.topics = topics
	return m.sync(ctx, joined, co.config.Assignors[chosen])
}

// watchedSizes is for a static member, which is not told if it leads the group that it returns to. Should it lead,
// nobody else will notice new partitions. The caller holds the lock.
func (m *classic) watchedSizes(topics []string) map[string]int32 {
	if m.co.config.InstanceID == "" {
		return nil
	}
	sizes := map[string]int32{}
	for _, topic := range topics {
		sizes[topic] = int32(len(m.co.layout.Topic(topic).Partitions))
	}
	return sizes
}

func (m *classic) joinRequest(topics []string) *joingroup.Request {
	config, member := &m.co.config, m.co.Member()
	request := &joingroup.Request{
		GroupID: member.Group, MemberID: member.ID, GroupInstanceID: member.InstanceID, ProtocolType: wire.ConsumerProtocol,
		SessionTimeoutMS: int32(config.SessionTimeout.Milliseconds()), RebalanceTimeoutMS: int32(config.MaxPollInterval.Milliseconds()),
	}
	for _, assignor := range config.Assignors {
		self := assign.Member{ID: member.ID, InstanceID: member.InstanceID, Topics: topics, Owned: m.lastShare, Generation: m.lastGeneration}
		if assignor.UserData != nil {
			self.UserData = assignor.UserData(self)
		}
		self.Owned = bytopic.Group(m.co.Assignment())
		request.Protocols = append(request.Protocols, joingroup.RequestProtocol{Name: assignor.Name, Metadata: wire.EncodeSubscription(self, config.Rack)})
	}
	return request
}

func (m *classic) sync(ctx context.Context, joined *joingroup.Response, assignor assign.Assignor) (err error) {
	co := m.co
	request := &syncgroup.Request{
		GroupID: co.config.Group, GenerationID: joined.GenerationID, MemberID: joined.MemberID, GroupInstanceID: co.config.InstanceID,
		ProtocolType: wire.ConsumerProtocol, ProtocolName: assignor.Name,
	}
	if joined.LeaderID == joined.MemberID {
		if request.Assignments, err = m.lead(ctx, joined.Members, assignor); err != nil {
			return err
		}
	}
	reply, err := wire.Call[*syncgroup.Response](ctx, co, nil, wire.Patiently(request, co.config.SessionTimeout))
	if err != nil || kafka.Error(reply.ErrorCode) == kafka.RebalanceInProgress {
		return err
	}
	if err := client.ErrorFor(reply.ErrorCode, ""); err != nil {
		return err
	}
	share, err := wire.DecodeShare(reply.Assignments)
	if err != nil {
		return err
	}

	now := time.Now()
	co.renewLease(now)
	m.joined, m.nextHeartbeat, m.lastShare, m.lastGeneration = true, now.Add(co.config.HeartbeatInterval), share.Partitions, joined.GenerationID
	h := &handover{target: bytopic.Flatten[client.TopicPartition](share.Partitions), start: co.firstPosition()}
	if assignor.OnAssignment != nil {
		h.before = func() { assignor.OnAssignment(share) }
	}
	co.locked(func() {
		m.rejoin = len(co.notAmong(h.target)) > 0 // What it gives up finds its next owner in another round.
		co.offer(h)
	})
	return nil
}

// lead shares the partitions out among all members.
func (m *classic) lead(ctx context.Context, members []joingroup.ResponseMember, assignor assign.Assignor) ([]syncgroup.RequestAssignment, error) {
	group := assign.Group{Topics: map[string]int32{}}
	sizes := map[string]int32{}
	for _, joined := range members {
		member, err := wire.DecodeSubscription(joined.Metadata)
		if err != nil {
			return nil, err
		}
		member.ID, member.InstanceID = joined.MemberID, joined.GroupInstanceID
		group.Members = append(group.Members, member)
		for _, topic := range member.Topics {
			sizes[topic] = 0
		}
	}
	metadata, err := m.co.client.Metadata(ctx, client.MetadataQuery{Topics: slices.Collect(maps.Keys(sizes))})
	if err != nil {
		return nil, err
	}
	for name := range sizes {
		if sizes[name] = int32(len(metadata.Topic(name).Partitions)); sizes[name] > 0 {
			group.Topics[name] = sizes[name]
		}
	}
	m.co.locked(func() { m.co.member.assignedFrom = sizes })

	shares, err := assignor.Run(group)
	var assignments []syncgroup.RequestAssignment
	for id, share := range shares {
		assignments = append(assignments, syncgroup.RequestAssignment{MemberID: id, Assignment: wire.EncodeShare(share)})
	}
	return assignments, err
}
