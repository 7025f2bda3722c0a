package admin

import (
	"context"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/apiversions"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// Cluster is the live brokers, by id.
type Cluster struct {
	ID      string
	Brokers []client.Broker
	// Controller is the id of the active controller, which need not be a broker. It is -1 if the cluster does not tell.
	Controller int32
}

// BrokerIDs returns the ids, sorted.
func (c Cluster) BrokerIDs() (ids []int32) {
	for _, broker := range c.Brokers {
		ids = append(ids, broker.ID)
	}
	return ids
}

// DescribeCluster returns the brokers and the controller.
func (a *Admin) DescribeCluster(ctx context.Context) (Cluster, error) {
	metadata, err := a.metadata(ctx, client.MetadataQuery{})
	if err != nil {
		return Cluster{}, err
	}
	return Cluster{ID: metadata.ClusterID, Brokers: metadata.Brokers, Controller: a.activeController(ctx)}, nil
}

// activeController asks the quorum, since under KRaft metadata names any broker that will pass requests on.
func (a *Admin) activeController(ctx context.Context) int32 {
	const unknown = -1
	ctx, cancel := context.WithTimeout(ctx, spreadTimeout)
	defer cancel()
	quorum, err := a.askQuorum(ctx)
	if isAny(err, kafka.UnsupportedVersion) { // ZooKeeper
		broker, err := a.client.Locate(ctx, client.Controller())
		if err != nil {
			return unknown
		}
		return broker.ID
	}
	if err != nil {
		return unknown
	}
	return quorum.Leader
}

// BrokerAPIs is the requests that one broker serves, or says in Err why it cannot.
type BrokerAPIs struct {
	Broker int32
	APIs   []API
	Err    error
}

// API is the versions of one kind of request.
type API struct{ Key, Oldest, Newest int16 }

// DescribeAPIs returns one result for each broker, in their order.
func (a *Admin) DescribeAPIs(ctx context.Context, brokers ...int32) []BrokerAPIs {
	found := each.Of(ctx, a.client, brokers, func(ctx context.Context, to client.Route) (apis []API, err error) {
		reply, err := wire.Call[*apiversions.Response](ctx, a.transport(), to, &apiversions.Request{})
		if err != nil {
			return nil, err
		}
		for _, api := range reply.ApiKeys {
			apis = append(apis, API{Key: api.ApiKey, Oldest: api.MinVersion, Newest: api.MaxVersion})
		}
		return apis, client.ErrorFor(reply.ErrorCode, "")
	})
	results := make([]BrokerAPIs, len(brokers))
	for i, id := range brokers {
		results[i] = BrokerAPIs{Broker: id, APIs: found[id].Value, Err: found[id].Err}
	}
	return results
}
