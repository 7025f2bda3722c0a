package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// AnyGroupListing names a group of any type. Its Type is empty before Kafka 3.8, which had only classic groups.
type AnyGroupListing struct {
	GroupListing
	// Protocol is what the members speak, such as "consumer", "connect" or "streams". It is empty for a group that only
	// commits offsets.
	Protocol string
}

// ListAllGroups is [Admin.ListGroups] for groups of all types and protocols.
func (a *Admin) ListAllGroups(ctx context.Context) ([]AnyGroupListing, error) {
	cluster, err := a.metadata(ctx, client.MetadataQuery{})
	if err != nil {
		return nil, err
	}
	brokers := Cluster{Brokers: cluster.Brokers}.BrokerIDs()
	lists := each.Of(ctx, a.client, brokers, a.allGroupsOf)
	err = a.checkCoordinators(ctx)

	found := map[string]AnyGroupListing{} // Two brokers list a group that is moving between them.
	for _, id := range brokers {
		for _, group := range lists[id].Value {
			found[group.ID] = group
		}
		if lists[id].Err != nil {
			err = errors.Join(err, fmt.Errorf("listing the groups of broker %d: %w", id, lists[id].Err))
		}
	}
	byID := func(a, b AnyGroupListing) int { return cmp.Compare(a.ID, b.ID) }
	return slices.SortedFunc(maps.Values(found), byID), err
}

func (a *Admin) allGroupsOf(ctx context.Context, broker client.Route) (groups []AnyGroupListing, err error) {
	reply, err := call[*kmsg.ListGroupsResponse](ctx, a, broker, &kmsg.ListGroupsRequest{})
	if err != nil {
		return nil, err
	}
	for _, found := range reply.Groups {
		listing := GroupListing{ID: found.Group, State: GroupState(found.GroupState), Type: GroupType(found.GroupType)}
		for _, known := range []GroupType{ClassicGroup, ConsumerGroup, ShareGroup, StreamsGroup} {
			if strings.EqualFold(found.GroupType, string(known)) {
				listing.Type = known
			}
		}
		groups = append(groups, AnyGroupListing{GroupListing: listing, Protocol: found.ProtocolType})
	}
	return groups, client.ErrorFor(reply.ErrorCode, "")
}
