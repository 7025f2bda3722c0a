package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// GroupFilter narrows a list of groups. An empty field allows all.
type GroupFilter struct {
	States []GroupState // needs Kafka 2.6
	Types  []GroupType
}

// AnyGroupListing names a group of any type. Its Type is empty before Kafka 3.8, which had only classic groups.
type AnyGroupListing struct {
	GroupListing
	// Protocol is what the members speak, such as "consumer", "connect" or "streams". It is empty for a group that only
	// commits offsets.
	Protocol string
}

// ListGroups returns the consumer groups, sorted by id. If some brokers fail, the others' groups come with the error.
// ACLs may hide groups without an error: see [Admin.CheckGroupsVisible].
func (a *Admin) ListGroups(ctx context.Context, filter GroupFilter) (groups []GroupListing, err error) {
	const firstWithStates = 4
	query := groupQuery{what: "groups", keeps: func(group AnyGroupListing) bool {
		return isConsumerProtocol(group.Protocol) &&
			allows(filter.States, group.State) && allows(filter.Types, cmp.Or(group.Type, ClassicGroup))
	}}
	if len(filter.States) > 0 {
		query.minVersion = firstWithStates
	}
	found, err := a.listGroups(ctx, query)
	for _, group := range found {
		group.Type = cmp.Or(group.Type, ClassicGroup)
		groups = append(groups, group.GroupListing)
	}
	return groups, err
}

// ListShareGroups is [Admin.ListGroups] for share groups, in any of the states or, with none, in all.
func (a *Admin) ListShareGroups(ctx context.Context, states ...GroupState) (groups []GroupListing, err error) {
	const firstWithTypes = 5
	found, err := a.listGroups(ctx, groupQuery{
		what: "share groups", minVersion: firstWithTypes, types: []string{string(ShareGroup)},
		keeps: func(group AnyGroupListing) bool { return group.Type == ShareGroup && allows(states, group.State) },
	})
	for _, group := range found {
		groups = append(groups, group.GroupListing)
	}
	return groups, err
}

// ListAllGroups is [Admin.ListGroups] for groups of all types and protocols.
func (a *Admin) ListAllGroups(ctx context.Context) ([]AnyGroupListing, error) {
	return a.listGroups(ctx, groupQuery{what: "groups"})
}

// groupQuery is what a list asks of each broker. The zero value asks for all groups.
type groupQuery struct {
	// what names the groups in an error.
	what string
	// minVersion is the first version of ListGroups whose response has the fields that keeps reads.
	minVersion int16
	// types has the broker leave out the groups of other types.
	types []string
	keeps func(AnyGroupListing) bool
}

func (a *Admin) listGroups(ctx context.Context, query groupQuery) (groups []AnyGroupListing, err error) {
	cluster, err := a.metadata(ctx, client.MetadataQuery{})
	if err != nil {
		return nil, err
	}
	var checking sync.WaitGroup
	checking.Go(func() { err = a.checkCoordinators(ctx) })
	brokers := Cluster{Brokers: cluster.Brokers}.BrokerIDs()
	lists := each.Of(ctx, a.client, brokers, func(ctx context.Context, to client.Route) ([]AnyGroupListing, error) {
		return a.askGroups(ctx, to, query)
	})
	checking.Wait()
	for _, id := range brokers {
		groups = append(groups, lists[id].Value...)
		if lists[id].Err != nil {
			err = errors.Join(err, fmt.Errorf("listing the %s of broker %d: %w", query.what, id, lists[id].Err))
		}
	}
	slices.SortFunc(groups, func(a, b AnyGroupListing) int { return cmp.Compare(a.ID, b.ID) })
	// Two brokers list a group that is moving between them.
	return slices.CompactFunc(groups, func(a, b AnyGroupListing) bool { return a.ID == b.ID }), err
}

func (a *Admin) askGroups(
	ctx context.Context, broker client.Route, query groupQuery,
) (groups []AnyGroupListing, err error) {
	request := wire.Kmsg{Request: &kmsg.ListGroupsRequest{TypesFilter: query.types}, MinVersion: query.minVersion}
	reply, err := wire.CallKmsg[*kmsg.ListGroupsResponse](ctx, a.transport(), broker, request)
	if err != nil {
		return nil, err
	}
	for _, found := range reply.Groups {
		listing := GroupListing{ID: found.Group, State: GroupState(found.GroupState), Type: groupTypeOf(found.GroupType)}
		group := AnyGroupListing{GroupListing: listing, Protocol: found.ProtocolType}
		if query.keeps == nil || query.keeps(group) {
			groups = append(groups, group)
		}
	}
	return groups, client.ErrorFor(reply.ErrorCode, "")
}

// groupTypeOf reads a type in any letter case, and keeps one that it does not know as it is.
func groupTypeOf(name string) GroupType {
	for _, known := range []GroupType{ClassicGroup, ConsumerGroup, ShareGroup, StreamsGroup} {
		if strings.EqualFold(name, string(known)) {
			return known
		}
	}
	return GroupType(name)
}

// checkCoordinators fails if some groups have no coordinator, so that no broker lists them. It does not fall back on
// Metadata, because older brokers create __consumer_offsets when they are asked for it.
func (a *Admin) checkCoordinators(ctx context.Context) (err error) {
	const name = "__consumer_offsets"
	// Not every user or release can tell.
	_ = a.describeByPage(ctx, []string{name}, defaultPartitionsPerReply, func(_ string, topic Topic, _ error) {
		at := slices.IndexFunc(topic.Partitions, func(p Partition) bool { return p.Leader == client.NoLeader })
		if at >= 0 {
			err = &client.Error{Code: kafka.GroupCoordinatorNotAvailable, Message: fmt.Sprintf(
				"groups may be missing from the list, because %s-%d has no leader", name, topic.Partitions[at].ID)}
		}
	})
	return err
}

// isConsumerProtocol includes groups that only commit offsets, which have no protocol.
func isConsumerProtocol(protocolType string) bool {
	return protocolType == wire.ConsumerProtocol || protocolType == ""
}

func allows[T comparable](filter []T, value T) bool {
	return len(filter) == 0 || slices.Contains(filter, value)
}
