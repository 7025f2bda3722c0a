package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
)

// rebootstrapRequired is the code with which a broker or proxy sends clients back to bootstrap.servers (KIP-1102).
const rebootstrapRequired kafka.Error = 129

var (
	errRebootstrapRequired = errors.New("it asks clients to bootstrap again (REBOOTSTRAP_REQUIRED)")
	errRebootstrapping     = errors.New("the client is bootstrapping again")
)

// addresses are those to try for any broker, in order. The bootstrap servers stay among them, so a client whose brokers
// have all been replaced finds the new ones (KIP-899). The caller holds c.mu.
func (c *Client) addresses() []string {
	var addresses []string
	if len(c.live) == 0 || !c.config.NoRebootstrap {
		addresses = slices.Clone(c.bootstrap)
	}
	for _, broker := range c.live {
		if address := broker.Address(); !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// rebootstrapIfDue takes the outcome of a request for metadata. If a broker asks for it, or none has given metadata
// for too long, it forgets all brokers and reports true.
func (c *Client) rebootstrapIfDue(ctx context.Context, err error) bool {
	if c.config.NoRebootstrap || ctx.Err() != nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if !Retriable(err) {
		c.failingSince = time.Time{}
		return false
	}
	if c.failingSince.IsZero() {
		c.failingSince = time.Now()
	}
	overdue := c.config.RebootstrapTrigger > 0 && time.Since(c.failingSince) >= c.config.RebootstrapTrigger
	if !overdue && !errors.Is(err, errRebootstrapRequired) {
		return false
	}

	c.config.debug("rebootstrap", err)
	c.failingSince = time.Time{}
	c.live = nil
	c.preferred = ""
	clear(c.brokers)
	clear(c.routes)
	for _, shared := range c.shared {
		if shared.conn != nil {
			_ = shared.conn.fail(errRebootstrapping)
		}
	}
	return true
}
