package connect

import (
	"context"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// ShareConsumer returns a share consumer's settings. It fails on a read-only cluster, since a member changes its group
// by fetching.
func (c *Cluster) ShareConsumer(ctx context.Context, defaults client.Properties) (consume.ShareConfig, error) {
	clientOf := func(config *consume.ShareConfig) *client.Config { return &config.Client }
	config, err := Configure(ctx, c, defaults, consume.ShareConfigFromProperties, clientOf)
	if err != nil {
		return config, err
	}
	return config, c.CheckWritable(ctx)
}
