package connect

import (
	"context"
	"fmt"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/pkg/client"
)

// protections is what all contexts say of their clusters.
type protections struct {
	// used is the context that the command uses. It protects whatever its address leads to, even a cluster that was
	// made again with another id.
	used contextfile.Context
	// byID has the context with the strongest protection for each cluster id.
	byID map[string]contextfile.Context
	// unknown is why some context could not be read. It may be the one that protects the cluster.
	unknown error
}

// protections reads the contexts once. The properties must have been read.
func (c *Cluster) protections() *protections {
	if c.protected != nil {
		return c.protected
	}
	entries, err := c.store().List()
	p := &protections{used: c.context, byID: map[string]contextfile.Context{}, unknown: err}
	for _, entry := range entries {
		if entry.Err != nil && p.unknown == nil {
			p.unknown = entry.Err
		}
		if entry.Protect > p.byID[entry.ClusterID].Protect {
			p.byID[entry.ClusterID] = entry.Context
		}
	}
	c.protected = p
	return p
}

// reach reports whether the cluster could turn out to have at least that protection. If not, its id need not be asked.
func (p *protections) reach(level contextfile.Protection) bool {
	for _, protector := range p.byID {
		if protector.Protect >= level {
			return true
		}
	}
	return p.unknown != nil || p.used.Protect >= level
}

// strongest is the context that protects a cluster most, and the one in use among equals.
func (p *protections) strongest(clusterID string) contextfile.Context {
	if other := p.byID[clusterID]; other.Protect > p.used.Protect {
		return other
	}
	return p.used
}

// guard is a [client.Config.Guard].
func (p *protections) guard(clusterID string) error {
	if protector := p.strongest(clusterID); protector.Protect == contextfile.ReadOnly {
		return fmt.Errorf("refused: context %q makes cluster %s read-only", protector.Name, clusterID)
	}
	if p.unknown != nil {
		return fmt.Errorf("refused, since a context that cannot be read may protect this cluster: %w", p.unknown)
	}
	return nil
}

// ClusterID asks the cluster for its id.
func (c *Cluster) ClusterID(ctx context.Context) (id string, err error) {
	cluster, err := c.Client(ctx)
	if err != nil {
		return "", err
	}
	err = cluster.Retry(ctx, func(ctx context.Context) error {
		metadata, err := cluster.Metadata(ctx, client.MetadataQuery{})
		id = metadata.ClusterID
		return err
	})
	return id, err
}

// CheckWritable fails at once on a cluster that is read-only, and costs nothing if no context makes any so. No
// protection depends on it: it only saves an action from starting on work whose first request would be refused.
func (c *Cluster) CheckWritable(ctx context.Context) error {
	_, err := c.protector(ctx, contextfile.ReadOnly)
	return err
}

// Confirm is called by a [cli.Action.Destructive] action when it knows what it will touch, and before it changes
// anything. what completes "This will ...", as in "delete 2 topics", and items name the things.
//
// It returns nil if the action may go on: the cluster is not protected, or this is a dry run, or the user agrees.
func (c *Cluster) Confirm(ctx context.Context, what string, items ...string) error {
	if c.Env.DryRun {
		return nil
	}
	protector, err := c.protector(ctx, contextfile.Confirm)
	if err != nil || protector.Protect != contextfile.Confirm {
		return err
	}
	return c.Env.Confirm(ctx, cli.Question{Context: protector.Name, What: what, Items: items})
}

// protector returns the context that protects the cluster, if it could be with at least that level. A cluster that is
// read-only is an error.
func (c *Cluster) protector(ctx context.Context, level contextfile.Protection) (none contextfile.Context, err error) {
	if _, err := c.Unresolved(); err != nil {
		return none, err
	}
	p := c.protections()
	if !p.reach(level) {
		return none, nil
	}
	id, err := c.ClusterID(ctx)
	if err != nil {
		return none, err
	}
	return p.strongest(id), p.guard(id)
}
