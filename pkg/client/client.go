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
	"strings"
	"sync"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
)

// Client is a handle on one cluster. It is safe for concurrent use, and connects only when first needed.
type Client struct {
	config    Config
	bootstrap []string

	mu      sync.Mutex
	closed  bool
	shared  map[string]*sharedConn // by address
	brokers map[int32]Broker       // as of the last metadata
	routes  map[Route]Broker       // the controller, leaders and coordinators found so far
}

var _ kafka.RoundTripper = (*Client)(nil)

// New checks config and returns a client for it.
func New(config Config) (*Client, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	bootstrap, err := parseAddresses(config.BootstrapServers)
	if err != nil {
		return nil, err
	}
	return &Client{
		config:    config,
		bootstrap: bootstrap,
		shared:    map[string]*sharedConn{},
		routes:    map[Route]Broker{},
	}, nil
}

// Config returns the settings that c was made with.
func (c *Client) Config() Config { return c.config }

// RoundTrip sends a request once, and returns the reply with any error codes still inside it.
// Wrap it in [Client.Retry] if the request is safe to repeat.
//
// The request goes where to says, if that is a [Route]. Otherwise its kind decides: the controller or a
// coordinator for the requests that need one, and any broker for the rest.
func (c *Client) RoundTrip(ctx context.Context, to net.Addr, request protocol.Message) (protocol.Message, error) {
	route, _ := to.(Route)
	if route == AnyBroker() {
		route = routeByKind(request)
	}
	conn, err := c.sharedConnTo(ctx, route)
	if err != nil {
		return nil, err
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
		return nil, c.unreachable(broker.ID, err)
	}
	return conn, nil
}

func (c *Client) unreachable(broker int32, err error) error {
	return fmt.Errorf("the cluster at %s says that broker %d is at an address that does not work from here; check its advertised.listeners: %w",
		strings.Join(c.bootstrap, ","), broker, err)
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
