package client

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"

	"github.com/segmentio/kafka-go"
)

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
	c.preferAnotherBroker()
	message := fmt.Sprintf("%v is not among the cluster's live brokers", route)
	return Broker{}, &Error{Code: kafka.LeaderNotAvailable, Message: message}
}

func (c *Client) knownBroker(route Route) (broker Broker, known bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case route.role == brokerByID:
		broker, known = c.brokers[route.id]
	case route.role != anyBroker:
		broker, known = c.routes[route]
	case len(c.live) > 0:
		return c.live[rand.IntN(len(c.live))], true
	}
	return broker, known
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

// forgetRoutes makes the client look leaders and coordinators up afresh, and ask another broker for them.
func (c *Client) forgetRoutes() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.routes)
	c.rotate(c.preferred)
}

// forgetBroker makes the client ask where a broker is that it could not connect to. The broker may have moved.
func (c *Client) forgetBroker(ctx context.Context, broker Broker) {
	if ctx.Err() != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	delete(c.brokers, broker.ID)
	maps.DeleteFunc(c.routes, func(_ Route, to Broker) bool { return to.ID == broker.ID })
}
