package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/describegroups"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// DescribeGroups returns the groups' members and states, sorted by id, in a few requests to each coordinator.
// The error of a group that does not exist is kafka.GroupIdNotFound. That of a share or streams group
// names its type.
func (a *Admin) DescribeGroups(ctx context.Context, ids ...string) []Group {
	ask := func(ctx context.Context, to client.Route, ids []string, report groupReport) error {
		// DescribeGroups calls a live KIP-848 group dead, so it is asked second.
		others, err := a.describeConsumerGroups(ctx, to, ids, report)
		if err != nil || len(others) == 0 {
			return err
		}
		return a.describeClassicGroups(ctx, to, others, report)
	}
	groups := askCoordinators(ctx, a, ids, ask, Group.completed)
	a.explainDead(ctx, groups)
	return groups
}

// askCoordinators returns a description of each group, sorted by id. complete adds what is known of a group even if
// ask reports none.
func askCoordinators[G any](
	ctx context.Context, a *Admin, ids []string,
	ask func(ctx context.Context, to client.Route, ids []string, report each.Report[string, G]) error,
	complete func(group G, id string, coordinator client.Broker, err error) G,
) []G {
	type located struct {
		group       G
		coordinator client.Broker
	}
	attempt := func(ctx context.Context, to client.Route, ids []string, report each.Report[string, located]) error {
		coordinator, err := a.client.Locate(ctx, to)
		if err != nil {
			return err
		}
		return ask(ctx, to, ids, func(id string, group G, err error) { report(id, located{group, coordinator}, err) })
	}
	outcomes := each.Group(ctx, a.client, ids, attempt)
	groups := make([]G, 0, len(outcomes))
	for _, id := range slices.Sorted(maps.Keys(outcomes)) {
		found := outcomes[id]
		groups = append(groups, complete(found.Value.group, id, found.Value.coordinator, found.Err))
	}
	return groups
}

func (g Group) completed(id string, coordinator client.Broker, err error) Group {
	g.ID = id
	g.Coordinator = coordinator
	g.Err = err
	return g
}

type groupReport = each.Report[string, Group]

// describeConsumerGroups returns the ids that are not those of KIP-848 groups.
func (a *Admin) describeConsumerGroups(
	ctx context.Context, to client.Route, ids []string, report groupReport,
) (others []string, err error) {
	reply, err := call[*kmsg.ConsumerGroupDescribeResponse](ctx, a, to, &kmsg.ConsumerGroupDescribeRequest{Groups: ids})
	if errors.Is(err, kafka.UnsupportedVersion) {
		return ids, nil
	} else if err != nil {
		return nil, err
	}
	for _, found := range reply.Groups {
		if code := kafka.Error(found.ErrorCode); code == kafka.GroupIdNotFound || code == kafka.UnsupportedVersion {
			others = append(others, found.Group)
			continue
		}
		group := Group{
			GroupListing: GroupListing{State: GroupState(found.State), Type: ConsumerGroup},
			Assignor:     found.AssignorName, Epoch: found.Epoch, TargetEpoch: found.AssignmentEpoch,
		}
		for _, m := range found.Members {
			member := Member{
				ID: m.MemberID, InstanceID: wire.Text(m.InstanceID), ClientID: m.ClientID, Host: m.ClientHost,
				Type: ConsumerGroup, Epoch: m.MemberEpoch,
				Assignment: assigned(m.Assignment), Target: assigned(m.TargetAssignment),
			}
			if m.MemberType == 0 {
				member.Type = ClassicGroup
			}
			group.Members = append(group.Members, member)
		}
		report(found.Group, group, groupError(found.Group, found.ErrorCode, wire.Text(found.ErrorMessage)))
	}
	return others, nil
}

func assigned(assignment kmsg.Assignment) []client.TopicPartition {
	byTopic := map[string][]int32{}
	for _, topic := range assignment.TopicPartitions {
		byTopic[topic.Topic] = topic.Partitions
	}
	return bytopic.Flatten[client.TopicPartition](byTopic)
}

func (a *Admin) describeClassicGroups(ctx context.Context, to client.Route, ids []string, report groupReport) error {
	reply, err := wire.Call[*describegroups.Response](ctx, a.transport(), to, &describegroups.Request{Groups: ids})
	if err != nil {
		return err
	}
	for _, found := range reply.Groups {
		group, err := classicGroup(found)
		report(found.GroupID, group, err)
	}
	return nil
}

func classicGroup(found describegroups.ResponseGroup) (Group, error) {
	group := Group{
		GroupListing: GroupListing{State: GroupState(found.GroupState), Type: ClassicGroup},
		Assignor:     found.ProtocolData, Epoch: -1, TargetEpoch: -1,
	}
	switch {
	case kafka.Error(found.ErrorCode) == kafka.GroupIdNotFound:
		group.State = GroupDead
		return group, nil
	case found.ErrorCode != 0:
		return group, groupError(found.GroupID, found.ErrorCode, "")
	case !isConsumerProtocol(found.ProtocolType):
		return group, fmt.Errorf("group %q is not a consumer group: its protocol is %q",
			found.GroupID, found.ProtocolType)
	}
	for _, m := range found.Members {
		share, err := wire.DecodeShare(m.MemberAssignment)
		if err != nil {
			return group, fmt.Errorf("group %q: %w", found.GroupID, err)
		}
		group.Members = append(group.Members, Member{
			ID: m.MemberID, InstanceID: m.GroupInstanceID, ClientID: m.ClientID, Host: m.ClientHost,
			Type: ClassicGroup, Epoch: -1, Assignment: bytopic.Flatten[client.TopicPartition](share.Partitions),
		})
	}
	return group, nil
}

func groupError(group string, code int16, message string) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("group %q: %w", group, client.ErrorFor(code, message))
}
