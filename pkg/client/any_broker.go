package client

import (
	"context"
	"slices"
	"sync"
	"time"
)

// dialStagger is the head start of each address over the next, so that a silent one costs little.
const dialStagger = 250 * time.Millisecond

// anyConn returns a connection for a request that any broker can serve.
func (c *Client) anyConn(ctx context.Context) (*Conn, error) {
	conn, addresses := c.chooseConn()
	if conn != nil {
		return conn, nil
	}
	conn, err := c.firstToAnswer(ctx, addresses)
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.preferred = conn.address
	return conn, nil
}

// chooseConn returns an open connection, or else the addresses to try. It leaves the preferred broker for one with a
// shorter backlog, since a backlog may mean that the broker has stalled.
func (c *Client) chooseConn() (*Conn, []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var best, preferred *Conn
	for address, shared := range c.shared {
		conn := shared.conn
		if conn == nil || conn.Err() != nil {
			continue
		}
		if address == c.preferred {
			preferred = conn
		}
		if best == nil || conn.backlog() < best.backlog() {
			best = conn
		}
	}
	switch {
	case best == nil:
		return nil, startingAt(c.addresses(), c.preferred)
	case preferred == nil && c.preferred != "":
		return nil, []string{c.preferred, best.address}
	case preferred != nil && preferred.backlog() <= best.backlog():
		return preferred, nil
	default:
		c.preferred = best.address
		return best, nil
	}
}

func startingAt(addresses []string, first string) []string {
	at := max(slices.Index(addresses, first), 0)
	return slices.Concat(addresses[at:], addresses[:at])
}

// preferAnotherBroker sends the next request for any broker to another than the last.
func (c *Client) preferAnotherBroker() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rotate(c.preferred)
}

// rotate prefers the next known address other than from. All get their turn, because two addresses may lead to one
// broker. The caller holds c.mu.
func (c *Client) rotate(from string) {
	addresses := c.addresses()
	for range addresses {
		c.turn = (c.turn + 1) % len(addresses)
		if addresses[c.turn] != from {
			c.preferred = addresses[c.turn]
			return
		}
	}
}

// firstToAnswer tries the addresses in order, and starts on the next when one fails or has had its head start.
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
				outcomes <- outcome{conn: conn, err: err}
			})
			started++
			stagger = time.After(dialStagger)
		}
		select {
		case <-stagger:
		case result := <-outcomes:
			if result.err == nil {
				return result.conn, nil
			}
			failed++
			// While one address may yet come up, the cluster is worth waiting for.
			if !Retriable(failure) {
				failure = result.err
			}
		}
	}
	return nil, failure
}
