package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
)

// ShareGroup is the type of the groups whose members share partitions (KIP-932). They need Kafka 4.1.
const ShareGroup GroupType = "Share"

// DescribeShareGroups returns the groups' members and states, sorted by id. The error of a group that does not exist,
// or is of another type, is kafka.GroupIdNotFound.
func (a *Admin) DescribeShareGroups(ctx context.Context, ids ...string) []Group {
	ask := func(ctx context.Context, to client.Route, ids []string, report groupReport) error {
		reply, err := call[*kmsg.ShareGroupDescribeResponse](ctx, a, to, &kmsg.ShareGroupDescribeRequest{GroupIDs: ids})
		if err != nil {
			return err
		}
		for _, found := range reply.Groups {
			group := shareGroupFrom(found)
			report(found.GroupID, group, groupError(found.GroupID, found.ErrorCode, wire.Text(found.ErrorMessage)))
		}
		return nil
	}
	return askCoordinators(ctx, a, ids, ask, Group.completed)
}

func shareGroupFrom(found kmsg.ShareGroupDescribeResponseGroup) Group {
	group := Group{
		GroupListing: GroupListing{State: GroupState(found.GroupState), Type: ShareGroup},
		Assignor:     found.Assignor, Epoch: found.GroupEpoch, TargetEpoch: found.AssignmentEpoch,
	}
	for _, m := range found.Members {
		partitions := map[string][]int32{}
		for _, topic := range m.Assignment.TopicPartitions {
			partitions[topic.Topic] = topic.Partitions
		}
		group.Members = append(group.Members, Member{
			ID: m.MemberID, ClientID: m.ClientID, Host: m.ClientHost, Type: ShareGroup, Epoch: m.MemberEpoch,
			Assignment: bytopic.Flatten[client.TopicPartition](partitions),
		})
	}
	slices.SortFunc(group.Members, func(a, b Member) int { return cmp.Compare(a.ID, b.ID) })
	return group
}

// DeleteShareGroups deletes share groups that have no members, with their offsets. It leaves a group of another type
// alone, with the error kafka.GroupIdNotFound.
func (a *Admin) DeleteShareGroups(ctx context.Context, ids ...string) Results {
	refusals := map[string]error{}
	for _, group := range a.DescribeShareGroups(ctx, ids...) {
		refusals[group.ID] = requireEmpty(group)
	}
	return a.deleteUnrefused(ctx, refusals, a.mayOnShareGroups)
}

func requireEmpty(group Group) error {
	if group.Err != nil || group.State == GroupEmpty {
		return group.Err
	}
	return &client.Error{Code: kafka.NonEmptyGroup, Message: fmt.Sprintf("Share group '%s' is not empty.", group.ID)}
}
