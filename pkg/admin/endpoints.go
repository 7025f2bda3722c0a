package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Endpoint is a registered broker, or a controller.
type Endpoint struct {
	client.Broker
	// Fenced is true of a broker that is stopped, or has lost touch with the controller.
	Fenced bool
}

// EndpointQuery selects what [Admin.ListEndpoints] returns.
type EndpointQuery struct {
	// IncludeFenced adds the brokers that are registered but not live. It needs Kafka 4.0.
	IncludeFenced bool
}

// ListEndpoints returns the live brokers by id, or the controllers if the client was bootstrapped from those.
func (a *Admin) ListEndpoints(ctx context.Context, query EndpointQuery) (endpoints []Endpoint, err error) {
	if !query.IncludeFenced {
		metadata, err := a.metadata(ctx, client.MetadataQuery{})
		for _, broker := range metadata.Brokers {
			endpoints = append(endpoints, Endpoint{Broker: broker})
		}
		return endpoints, err
	}

	const brokerEndpoints, firstWithFenced = 1, 2
	request := wire.Kmsg{
		Request:    &kmsg.DescribeClusterRequest{EndpointType: brokerEndpoints, IncludeFencedBrokers: true},
		MinVersion: firstWithFenced,
	}
	err = a.client.Retry(ctx, func(ctx context.Context) error {
		reply, err := wire.CallKmsg[*kmsg.DescribeClusterResponse](ctx, a.transport(), client.AnyBroker(), request)
		if err != nil {
			return err
		}
		endpoints = nil
		for _, node := range reply.Brokers {
			broker := client.Broker{ID: node.NodeID, Host: node.Host, Port: node.Port, Rack: wire.Text(node.Rack)}
			endpoints = append(endpoints, Endpoint{Broker: broker, Fenced: node.IsFenced})
		}
		return client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
	})
	slices.SortFunc(endpoints, func(a, b Endpoint) int { return cmp.Compare(a.ID, b.ID) })
	return endpoints, err
}

func hasEndpoint(endpoints []Endpoint, id int32) bool {
	return slices.ContainsFunc(endpoints, func(e Endpoint) bool { return e.ID == id })
}

// UnregisterBroker makes a KRaft cluster forget a broker that is gone for good.
func (a *Admin) UnregisterBroker(ctx context.Context, id int32) error {
	if a.dryRun {
		return a.checkUnregisterBroker(ctx, id)
	}
	return a.changeOnce(ctx, func(ctx context.Context) error {
		request := &kmsg.UnregisterBrokerRequest{BrokerID: id}
		reply, err := call[*kmsg.UnregisterBrokerResponse](ctx, a, client.AnyBroker(), request)
		if err != nil {
			return err
		}
		return client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
	})
}

func (a *Admin) checkUnregisterBroker(ctx context.Context, id int32) error {
	if a.usesControllers() {
		return fmt.Errorf("controllers do not list brokers, so through them %w", ErrDryRun)
	}
	if err := a.mayOnCluster(ctx, kmsg.ACLOperationAlter); err != nil {
		return err
	}
	if err := a.checkServed(ctx, kmsg.UnregisterBroker); err != nil {
		return err
	}
	registered, err := a.ListEndpoints(ctx, EndpointQuery{IncludeFenced: true})
	if err == nil && !hasEndpoint(registered, id) {
		return &client.Error{Code: kafka.BrokerIDNotRegistered, Message: fmt.Sprintf("broker %d is not registered", id)}
	}
	return err
}

// UnregisterController makes a KRaft cluster forget a controller that is gone for good. It needs Kafka 4.4.
func (a *Admin) UnregisterController(ctx context.Context, id int32) error {
	if a.dryRun {
		return a.checkUnregisterController(ctx, id)
	}
	return a.changeOnce(ctx, func(ctx context.Context) error {
		request := &kmsg.UnregisterControllerRequest{ControllerID: id}
		reply, err := call[*kmsg.UnregisterControllerResponse](ctx, a, client.AnyBroker(), request)
		if err != nil {
			return err
		}
		return client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
	})
}

func (a *Admin) checkUnregisterController(ctx context.Context, id int32) error {
	if err := a.mayOnCluster(ctx, kmsg.ACLOperationAlter); err != nil {
		return err
	}
	if err := a.checkServed(ctx, kmsg.UnregisterController); err != nil {
		return err
	}
	if a.usesControllers() {
		registered, err := a.ListEndpoints(ctx, EndpointQuery{})
		if err == nil && !hasEndpoint(registered, id) {
			return &client.Error{Code: controllerIDNotRegistered, Message: fmt.Sprintf("controller %d is not registered", id)}
		}
		return err
	}
	quorum, err := a.DescribeQuorum(ctx)
	if err == nil && !slices.ContainsFunc(quorum.Voters, func(r QuorumReplica) bool { return r.ID == id }) {
		return fmt.Errorf("brokers list only the controllers that vote, so through them %w", ErrDryRun)
	}
	return err
}

// checkServed is for a dry run, which does not find out by sending the request.
func (a *Admin) checkServed(ctx context.Context, key kmsg.Key) error {
	return a.client.Retry(ctx, func(ctx context.Context) error {
		capabilities, err := a.client.Capabilities(ctx, client.Controller())
		if err == nil && capabilities.MaxVersion(protocol.ApiKey(key)) < 0 {
			return &client.Error{Code: kafka.UnsupportedVersion, Message: "the cluster does not support " + key.Name()}
		}
		return err
	})
}
