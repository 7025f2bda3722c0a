package client

import (
	"context"
)

// sharedConn is the connection to one address that all of a client's requests share.
type sharedConn struct {
	dialing chan struct{} // held by whoever dials
	conn    *Conn         // guarded by Client.mu
}

func (c *Client) sharedConnTo(ctx context.Context, route Route) (*Conn, error) {
	if route == AnyBroker() {
		return c.anyConn(ctx)
	}
	broker, err := c.Locate(ctx, route)
	if err != nil {
		return nil, err
	}
	conn, err := c.sharedConnAt(ctx, broker.Address())
	if err != nil {
		c.forgetBroker(ctx, broker)
		return nil, c.unreachable(broker.ID, err)
	}
	return conn, nil
}

func (c *Client) sharedConnAt(ctx context.Context, address string) (*Conn, error) {
	c.mu.Lock()
	shared := c.shared[address]
	if shared == nil {
		shared = &sharedConn{dialing: make(chan struct{}, 1)}
		c.shared[address] = shared
	}
	c.mu.Unlock()

	select {
	case shared.dialing <- struct{}{}:
		defer func() { <-shared.dialing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}

	c.mu.Lock()
	conn, closed := shared.conn, c.closed
	c.mu.Unlock()
	if closed {
		return nil, ErrClosed
	}
	if conn != nil && conn.Err() == nil {
		return conn, nil
	}

	conn, err := dial(ctx, &c.config, address)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	shared.conn = conn
	closed = c.closed
	c.mu.Unlock()
	if closed {
		conn.Close()
		return nil, ErrClosed
	}
	return conn, nil
}
