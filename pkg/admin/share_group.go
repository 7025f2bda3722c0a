package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// ShareGroup is the type of the groups whose members share partitions (KIP-932). They need Kafka 4.1.
const ShareGroup GroupType = "Share"

// ListShareGroups is [Admin.ListGroups] for share groups, in any of the states or, with none, in all.
func (a *Admin) ListShareGroups(ctx context.Context, states ...GroupState) ([]GroupListing, error) {
	cluster, err := a.metadata(ctx, client.MetadataQuery{})
	if err != nil {
		return nil, err
	}
	brokers := Cluster{Brokers: cluster.Brokers}.BrokerIDs()
	lists := each.Of(ctx, a.client, brokers, a.shareGroupsOf)
	err = a.checkCoordinators(ctx)
	found := map[string]GroupListing{} // Two brokers list a group that is moving between them.
	for _, id := range brokers {
		for _, group := range lists[id].Value {
			if allows(states, group.State) {
				found[group.ID] = group
			}
		}
		if lists[id].Err != nil {
			err = errors.Join(err, fmt.Errorf("listing the share groups of broker %d: %w", id, lists[id].Err))
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b GroupListing) int { return cmp.Compare(a.ID, b.ID) }), err
}

func (a *Admin) shareGroupsOf(ctx context.Context, broker client.Route) (groups []GroupListing, err error) {
	const firstWithTypes = 5
	request := wire.Kmsg{
		Request: &kmsg.ListGroupsRequest{TypesFilter: []string{string(ShareGroup)}}, MinVersion: firstWithTypes,
	}
	reply, err := wire.CallKmsg[*kmsg.ListGroupsResponse](ctx, a.transport(), broker, request)
	if err != nil {
		return nil, err
	}
	for _, found := range reply.Groups {
		if strings.EqualFold(found.GroupType, string(ShareGroup)) {
			groups = append(groups, GroupListing{ID: found.Group, State: GroupState(found.GroupState), Type: ShareGroup})
		}
	}
	return groups, client.ErrorFor(reply.ErrorCode, "")
}

// DescribeShareGroups returns the groups' members and states, sorted by id. The error of a group that does not exist,
// or is of another type, is kafka.GroupIdNotFound.
func (a *Admin) DescribeShareGroups(ctx context.Context, ids ...string) []Group {
	ask := func(ctx context.Context, to client.Route, ids []string, report groupReport) error {
		coordinator, err := a.client.Locate(ctx, to)
		if err != nil {
			return err
		}
		reply, err := call[*kmsg.ShareGroupDescribeResponse](ctx, a, to, &kmsg.ShareGroupDescribeRequest{GroupIDs: ids})
		if err != nil {
			return err
		}
		for _, found := range reply.Groups {
			group := shareGroupFrom(found)
			group.Coordinator = coordinator
			report(found.GroupID, group, groupError(found.GroupID, found.ErrorCode, wire.Text(found.ErrorMessage)))
		}
		return nil
	}
	described := each.Group(ctx, a.client, ids, ask)
	groups := make([]Group, 0, len(described))
	for _, id := range slices.Sorted(maps.Keys(described)) {
		group := described[id].Value
		group.ID = id
		group.Err = described[id].Err
		groups = append(groups, group)
	}
	return groups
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
	var results Results
	var deletable []string
	for _, group := range a.DescribeShareGroups(ctx, ids...) {
		if err := requireEmpty(group); err != nil {
			results = append(results, Result{Name: group.ID, Err: err})
		} else {
			deletable = append(deletable, group.ID)
		}
	}
	if a.dryRun {
		for id, err := range a.mayOnShareGroups(ctx, kmsg.ACLOperationDelete, deletable...) {
			results = append(results, Result{Name: id, Err: err})
		}
	} else {
		results = append(results, a.DeleteGroups(ctx, deletable...)...)
	}
	slices.SortFunc(results, func(a, b Result) int { return cmp.Compare(a.Name, b.Name) })
	return results
}

func requireEmpty(group Group) error {
	if group.Err != nil || group.State == GroupEmpty {
		return group.Err
	}
	return &client.Error{Code: kafka.NonEmptyGroup, Message: fmt.Sprintf("Share group '%s' is not empty.", group.ID)}
}

// mayOnShareGroups returns nil for each group on which the ACLs allow the operation. A broker tells that only of a
// group that exists.
func (a *Admin) mayOnShareGroups(ctx context.Context, operation kmsg.ACLOperation, ids ...string) map[string]error {
	ask := func(ctx context.Context, to client.Route, ids []string, report each.Report[string, done]) error {
		request := &kmsg.ShareGroupDescribeRequest{GroupIDs: ids, IncludeAuthorizedOperations: true}
		reply, err := call[*kmsg.ShareGroupDescribeResponse](ctx, a, to, request)
		if err != nil {
			return err
		}
		for _, group := range reply.Groups {
			err := groupError(group.GroupID, group.ErrorCode, wire.Text(group.ErrorMessage))
			if err == nil {
				resource := fmt.Sprintf("group %q", group.GroupID)
				err = authorizedOperations(group.AuthorizedOperations).
					require(operation, resource, kafka.GroupAuthorizationFailed)
			}
			if isAny(err, kafka.GroupIdNotFound) {
				err = nil
			}
			report(group.GroupID, done{}, err)
		}
		return nil
	}
	return errorsOf(each.Group(ctx, a.client, ids, ask))
}
