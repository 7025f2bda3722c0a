package client

import (
	"context"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// usesControllers reports whether the client talks to KRaft controllers in place of brokers (KIP-919).
func (c *Config) usesControllers() bool { return len(c.BootstrapControllers) > 0 }

// isController tells a controller's listener by the Vote request of the Raft protocol, which no broker's serves.
func (c Capabilities) isController() bool { return c.MaxVersion(protocol.ApiKey(kmsg.Vote)) >= 0 }

func notOnControllers(key protocol.ApiKey) error {
	return unsupported(fmt.Sprintf(
		"KRaft controllers do not serve %s requests; use bootstrap.servers, not bootstrap.controllers", wire.Name(key)))
}

// routeAmongControllers sends a request to the active controller, unless the caller names another.
func routeAmongControllers(to Route, request protocol.Message) (Route, error) {
	if api, _ := wire.Lookup(request.ApiKey()); !api.OnControllers {
		return Route{}, notOnControllers(request.ApiKey())
	}
	if to == AnyBroker() {
		return Controller(), nil
	}
	return to, nil
}

// askControllers stands in for Metadata, which controllers do not serve.
func (c *Conn) askControllers(ctx context.Context, query MetadataQuery) (view, error) {
	if query.AllTopics || len(query.Topics) > 0 {
		return view{}, notOnControllers(protocol.Metadata)
	}
	if !c.capabilities.isController() {
		return view{}, unsupported(c.address + " is a broker, not a KRaft controller; use bootstrap.servers")
	}
	const controllerEndpoints, firstWithEndpointType = 2, 1
	reply, err := wire.CallKmsg[*kmsg.DescribeClusterResponse](ctx, onlyTo{c}, nil, wire.Kmsg{
		Request:    &kmsg.DescribeClusterRequest{EndpointType: controllerEndpoints},
		MinVersion: firstWithEndpointType,
	})
	switch {
	case err != nil:
		return view{}, err
	case reply.ErrorCode != 0:
		return view{}, ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
	case len(reply.Brokers) == 0:
		return view{}, &Error{Code: kafka.NotController, Message: "no controller has registered yet"}
	}
	answer := view{Metadata: Metadata{ClusterID: reply.ClusterID}, controller: reply.ControllerID, from: c.address}
	for _, node := range reply.Brokers {
		answer.Brokers = append(answer.Brokers, Broker{ID: node.NodeID, Host: node.Host, Port: node.Port})
	}
	slices.SortFunc(answer.Brokers, compareBrokers)
	return answer, nil
}
