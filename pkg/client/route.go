package client

import (
	"context"
	"fmt"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// Route names a broker by its id or by its role. It is a net.Addr, to fit kafka-go's requests.
type Route struct {
	role role
	name string // of the topic, group or transaction
	id   int32  // of the broker or partition
}

type role int8

const (
	anyBroker role = iota
	brokerByID
	controller
	leader
	groupCoordinator
	transactionCoordinator
)

// AnyBroker is whichever broker answers, and the zero Route.
func AnyBroker() Route { return Route{} }

// BrokerID is the broker with that id.
func BrokerID(id int32) Route { return Route{role: brokerByID, id: id} }

// Controller is the broker that takes changes to topics and partitions.
func Controller() Route { return Route{role: controller} }

// Leader is the broker that leads a partition.
func Leader(topic string, partition int32) Route { return Route{leader, topic, partition} }

// GroupCoordinator is the broker that manages a group.
func GroupCoordinator(group string) Route { return Route{role: groupCoordinator, name: group} }

// TransactionCoordinator is the broker that manages a transactional id.
func TransactionCoordinator(id string) Route { return Route{role: transactionCoordinator, name: id} }

// Network implements net.Addr.
func (Route) Network() string { return "kafka" }

func (r Route) String() string {
	switch r.role {
	case brokerByID:
		return fmt.Sprintf("broker %d", r.id)
	case controller:
		return "the controller"
	case leader:
		return fmt.Sprintf("the leader of %s-%d", r.name, r.id)
	case groupCoordinator:
		return fmt.Sprintf("the coordinator of group %q", r.name)
	case transactionCoordinator:
		return fmt.Sprintf("the coordinator of transactional id %q", r.name)
	default:
		return "any broker"
	}
}

func routeByKind(request protocol.Message) Route {
	if api, _ := wire.Lookup(request.ApiKey()); api.Route == wire.Controller {
		return Controller()
	}
	if key := request.ApiKey(); key == protocol.DescribeGroups || key == protocol.DeleteGroups {
		return AnyBroker() // They name several groups, or none.
	}
	if message, ok := request.(protocol.GroupMessage); ok {
		return GroupCoordinator(message.Group())
	}
	if message, ok := request.(protocol.TransactionalMessage); ok && message.Transaction() != "" {
		return TransactionCoordinator(message.Transaction())
	}
	return AnyBroker()
}

// Locate returns the broker that a route leads to. It asks the cluster, once, unless it already knows.
func (c *Client) Locate(ctx context.Context, route Route) (Broker, error) {
	if broker, ok := c.knownBroker(route); ok {
		return broker, nil
	}
	if route.role == groupCoordinator || route.role == transactionCoordinator {
		found := c.findCoordinators(ctx, route.role, []string{route.name})[route.name]
		return found.Broker, found.Err
	}

	var query MetadataQuery
	if route.role == leader {
		query.Topics = []string{route.name}
	}
	metadata, err := c.Metadata(ctx, query)
	if err != nil {
		return Broker{}, err
	}
	for _, topic := range metadata.Topics {
		if topic.Err != nil {
			return Broker{}, topic.Err
		}
		c.rememberLeaders(topic)
	}
	if broker, ok := c.knownBroker(route); ok {
		return broker, nil
	}
	return Broker{}, &Error{kafka.LeaderNotAvailable, fmt.Sprintf("%v is not among the cluster's live brokers", route)}
}

func (c *Client) knownBroker(route Route) (Broker, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	broker, ok := c.routes[route]
	switch route.role {
	case brokerByID:
		broker, ok = c.brokers[route.id]
	case anyBroker:
		for _, broker = range c.brokers {
			return broker, true
		}
	}
	return broker, ok
}

func (c *Client) rememberLeaders(topic TopicMetadata) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, partition := range topic.Partitions {
		if broker, ok := c.brokers[partition.Leader]; ok {
			c.routes[Leader(topic.Name, partition.ID)] = broker
		}
	}
}

func (c *Client) forgetRoutes() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.routes)
}
