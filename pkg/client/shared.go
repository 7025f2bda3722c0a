package client

import (
	"context"
	"slices"
	"sync"
	"time"
)

// dialStagger is the head start of each address over the next, so that a silent one costs little.
const dialStagger = 250 * time.Millisecond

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
	shared.conn, closed = conn, c.closed
	c.mu.Unlock()
	if closed {
		conn.Close()
		return nil, ErrClosed
	}
	return conn, nil
}

// anyConn prefers an open connection that is not waiting for a reply, since a wait may mean a stalled broker.
func (c *Client) anyConn(ctx context.Context) (*Conn, error) {
	c.mu.Lock()
	var best *Conn
	for _, shared := range c.shared {
		if conn := shared.conn; conn != nil && conn.Err() == nil && (best == nil || conn.waiting() < best.waiting()) {
			best = conn
		}
	}
	if best != nil {
		c.mu.Unlock()
		return best, nil
	}
	addresses := slices.Clone(c.bootstrap)
	for _, broker := range c.brokers {
		if !slices.Contains(c.bootstrap, broker.Address()) {
			addresses = append(addresses, broker.Address())
		}
	}
	c.mu.Unlock()
	return c.firstToAnswer(ctx, addresses)
}

func (c *Client) firstToAnswer(ctx context.Context, addresses []string) (*Conn, error) {
	type outcome struct {
		conn *Conn
		err  error
	}
	var dials sync.WaitGroup
	defer dials.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	outcomes := make(chan outcome, len(addresses))
	var failure error
	for started, failed := 0, 0; failed < len(addresses); {
		var stagger <-chan time.Time
		if started < len(addresses) {
			address := addresses[started]
			dials.Go(func() {
				conn, err := c.sharedConnAt(ctx, address)
				outcomes <- outcome{conn, err}
			})
			started, stagger = started+1, time.After(dialStagger)
		}
		select {
		case <-stagger:
		case result := <-outcomes:
			if result.err == nil {
				return result.conn, nil
			}
			// While one address may yet come up, the cluster is worth waiting for.
			if failed++; !Retriable(failure) {
				failure = result.err
			}
		}
	}
	return nil, failure
}
