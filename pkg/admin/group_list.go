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

// ListGroups returns the consumer groups, sorted by id. If some brokers fail, the others' groups come with the error.
// ACLs may hide groups without an error: see [Admin.CheckGroupsVisible].
func (a *Admin) ListGroups(ctx context.Context, filter GroupFilter) ([]GroupListing, error) {
	cluster, err := a.metadata(ctx, client.MetadataQuery{})
	if err != nil {
		return nil, err
	}
	var checking sync.WaitGroup
	checking.Go(func() { err = a.checkCoordinators(ctx) })
	brokers := Cluster{Brokers: cluster.Brokers}.BrokerIDs()
	lists := each.Of(ctx, a.client, brokers, func(ctx context.Context, to client.Route) ([]GroupListing, error) {
		return a.groupsOf(ctx, to, filter)
	})
	checking.Wait()

	var groups []GroupListing
	for _, id := range brokers {
		groups = append(groups, lists[id].Value...)
		if lists[id].Err != nil {
			err = errors.Join(err, fmt.Errorf("listing the groups of broker %d: %w", id, lists[id].Err))
		}
	}
	slices.SortFunc(groups, func(a, b GroupListing) int { return cmp.Compare(a.ID, b.ID) })
	// Two brokers list a group that is moving between them.
	return slices.CompactFunc(groups, func(a, b GroupListing) bool { return a.ID == b.ID }), err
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

func (a *Admin) groupsOf(ctx context.Context, broker client.Route, filter GroupFilter) ([]GroupListing, error) {
	const firstWithStates = 4
	request := wire.Kmsg{Request: &kmsg.ListGroupsRequest{}}
	if len(filter.States) > 0 {
		request.MinVersion = firstWithStates
	}
	reply, err := wire.CallKmsg[*kmsg.ListGroupsResponse](ctx, a.transport(), broker, request)
	if err != nil {
		return nil, err
	}
	var groups []GroupListing
	for _, found := range reply.Groups {
		group := GroupListing{ID: found.Group, State: GroupState(found.GroupState), Type: ClassicGroup}
		if strings.EqualFold(found.GroupType, string(ConsumerGroup)) {
			group.Type = ConsumerGroup
		}
		wanted := allows(filter.States, group.State) && allows(filter.Types, group.Type)
		if wanted && isConsumerProtocol(found.ProtocolType) {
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
