// Package client connects to an Apache Kafka cluster, from release 2.4 on. It owns the connections, negotiates
// versions, finds the broker that a request belongs to, and retries with backoff.
//
// Most programs only fill in a [Config] and hand it to package produce, or a [Client] to package admin.
// A Client is also a kafka.RoundTripper, so the requests of github.com/segmentio/kafka-go run over it.
package client

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// Client is a handle on one cluster. It is safe for concurrent use, and connects only when first needed.
type Client struct {
	config    Config
	bootstrap []string

	mu      sync.Mutex
	closed  bool
	shared  map[string]*sharedConn // by address
	live    []Broker               // as of the last metadata
	brokers map[int32]Broker       // from metadata and leader hints; one leaves when it cannot be reached
	routes  map[Route]Broker       // the controller, leaders and coordinators found so far
	topics  map[string]*knownTopic

	preferred    string    // the address that requests for any broker go to
	turn         int       // where in the known addresses the next preferred one is
	failingSince time.Time // when requests for metadata began to fail; zero while they work
}

var _ kafka.RoundTripper = (*Client)(nil)

// New checks config and returns a client for it.
func New(config Config) (*Client, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	bootstrap, err := parseAddresses(slices.Concat(config.BootstrapServers, config.BootstrapControllers))
	if err != nil {
		return nil, err
	}
	return &Client{
		config:    config,
		bootstrap: bootstrap,
		shared:    map[string]*sharedConn{},
		brokers:   map[int32]Broker{},
		routes:    map[Route]Broker{},
		topics:    map[string]*knownTopic{},
	}, nil
}

// Config returns the settings that c was made with.
func (c *Client) Config() Config { return c.config }

// RoundTrip sends a request once, and returns the reply with any error codes still inside it.
// Wrap it in [Client.Retry] if the request is safe to repeat.
//
// The request goes where to says, if that is a [Route]. Otherwise its content decides: the controller, a leader or a
// coordinator for the requests that need one, and any broker for the rest. A request of kafka-go's that concerns
// several brokers, such as ListGroups or ListOffsets, is split among them.
func (c *Client) RoundTrip(ctx context.Context, to net.Addr, request protocol.Message) (protocol.Message, error) {
	if route, _ := to.(Route); route != AnyBroker() {
		return c.send(ctx, route, request)
	}
	parts, err := c.split(ctx, request)
	switch {
	case err != nil:
		return nil, err
	case len(parts.requests) > 0:
		return c.sendParts(ctx, parts)
	default:
		return c.sendRouted(ctx, routeOf(request), request)
	}
}

// sendRouted is send for a route that the client chose. Such a caller may never use Retry, so a route that proves
// wrong is forgotten here.
func (c *Client) sendRouted(ctx context.Context, route Route, request protocol.Message) (protocol.Message, error) {
	reply, err := c.send(ctx, route, request)
	if route != AnyBroker() && (Retriable(err) || err == nil && wire.Misrouted(reply)) {
		c.forgetRoutes()
	}
	return reply, err
}

func (c *Client) send(ctx context.Context, route Route, request protocol.Message) (protocol.Message, error) {
	if c.config.usesControllers() {
		var err error
		route, err = routeAmongControllers(route, request)
		if err != nil {
			return nil, err
		}
	}
	conn, err := c.sharedConnTo(ctx, route)
	if err != nil {
		return nil, unsent(ctx, err)
	}
	reply, err := conn.RoundTrip(ctx, request)
	return reply, explainHangUp(ctx, conn, err)
}

// Connect opens a connection that is the caller's alone, and the caller's to close. A broker serves each
// connection in order, so slow or bulky traffic should not share one.
func (c *Client) Connect(ctx context.Context, to Route) (*Conn, error) {
	broker, err := c.Locate(ctx, to)
	if err != nil {
		return nil, err
	}
	conn, err := dial(ctx, &c.config, broker.Address())
	if err != nil {
		c.forgetBroker(ctx, broker)
		return nil, c.unreachable(broker.ID, err)
	}
	return conn, nil
}

func (c *Client) unreachable(broker int32, err error) error {
	return fmt.Errorf("the cluster at %s says that broker %d is at an address that does not work from here; "+
		"check its advertised.listeners: %w", strings.Join(c.bootstrap, ","), broker, err)
}

// Close ends the client's connections. Requests that are waiting on them fail with [ErrClosed].
func (c *Client) Close() {
	c.mu.Lock()
	c.closed = true
	var conns []*Conn
	for _, shared := range c.shared {
		if shared.conn != nil {
			conns = append(conns, shared.conn)
		}
	}
	c.mu.Unlock()
	for _, conn := range conns {
		conn.Close()
	}
}
