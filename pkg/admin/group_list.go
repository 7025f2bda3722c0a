package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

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

// ListGroups returns the consumer groups, sorted by id. If some brokers fail, the others' groups come with the error.
func (a *Admin) ListGroups(ctx context.Context, filter GroupFilter) ([]GroupListing, error) {
	cluster, err := a.metadata(ctx, client.MetadataQuery{})
	if err != nil {
		return nil, err
	}
	brokers := Cluster{Brokers: cluster.Brokers}.BrokerIDs()
	lists := each.Of(ctx, a.client, brokers, func(ctx context.Context, to client.Route) ([]GroupListing, error) { return a.groupsOf(ctx, to, filter) })

	var groups []GroupListing
	for _, id := range brokers {
		if groups = append(groups, lists[id].Value...); lists[id].Err != nil {
			err = errors.Join(err, fmt.Errorf("listing the groups of broker %d: %w", id, lists[id].Err))
		}
	}
	slices.SortFunc(groups, func(a, b GroupListing) int { return cmp.Compare(a.ID, b.ID) })
	return slices.CompactFunc(groups, func(a, b GroupListing) bool { return a.ID == b.ID }), err // Two list one that is moving.
}

func (a *Admin) groupsOf(ctx context.Context, broker client.Route, filter GroupFilter) ([]GroupListing, error) {
	const firstWithStates = 4
	request := wire.Kmsg{Request: &kmsg.ListGroupsRequest{}}
	if len(filter.States) > 0 {
		request.MinVersion = firstWithStates
	}
	reply, err := wire.CallKmsg[*kmsg.ListGroupsResponse](ctx, a.client, broker, request)
	if err != nil {
		return nil, err
	}
	var groups []GroupListing
	for _, found := range reply.Groups {
		group := GroupListing{found.Group, GroupState(found.GroupState), ClassicGroup}
		if strings.EqualFold(found.GroupType, string(ConsumerGroup)) {
			group.Type = ConsumerGroup
		}
		if isConsumerProtocol(found.ProtocolType) && allows(filter.States, group.State) && allows(filter.Types, group.Type) {
			groups = append(groups, group)
		}
	}
	return groups, client.ErrorFor(reply.ErrorCode, "")
}

// isConsumerProtocol includes groups that only commit offsets, which have no protocol.
func isConsumerProtocol(protocolType string) bool {
	return protocolType == wire.ConsumerProtocol || protocolType == ""
}

func allows[T comparable](filter []T, value T) bool {
	return len(filter) == 0 || slices.Contains(filter, value)
}
