package client

import (
	"context"
	"slices"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// guard returns the refusal of [Config.Guard] if one of the calls would change the cluster.
func (c *Conn) guard(ctx context.Context, calls []Call) error {
	changes := func(call Call) bool { return wire.Changes(call.Request) }
	if c.config.Guard == nil || !slices.ContainsFunc(calls, changes) {
		return nil
	}
	id, err := c.askClusterID(ctx)
	if err != nil {
		return err
	}
	return c.config.Guard(id)
}

// mayCreateTopics reports whether [Config.Guard] lets a request for metadata create topics.
func (c *Conn) mayCreateTopics(ctx context.Context) (bool, error) {
	if c.config.Guard == nil {
		return true, nil
	}
	id, err := c.askClusterID(ctx)
	if err != nil {
		return false, err
	}
	return c.config.Guard(id) == nil, nil
}

// askClusterID asks this connection's own broker, unless it has told already. What another connection learned would
// not do, because an address can lead to another cluster at any time.
func (c *Conn) askClusterID(ctx context.Context) (string, error) {
	if id := c.clusterID.Load(); id != nil {
		return *id, nil
	}
	answer, err := c.askView(ctx, MetadataQuery{})
	return answer.ClusterID, err
}
