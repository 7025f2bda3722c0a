package connect

import (
	"context"

	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/kerberos"
	"github.com/kgo-cli/kgo/pkg/mskiam"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// Configure makes any kind of config from the command's properties, with defaults for those that the user has not
// set. clientOf finds the config's client, which gets what properties alone cannot give it.
func Configure[C any](ctx context.Context, c *Cluster, defaults client.Properties,
	parse func(client.Properties) (C, error), clientOf func(*C) *client.Config,
) (config C, err error) {
	properties, err := c.Properties(ctx, defaults)
	if err != nil {
		return config, err
	}
	config, err = parse(properties)
	if err != nil {
		return config, err
	}
	if p := c.protections(); p.reach(contextfile.ReadOnly) {
		clientOf(&config).Guard = p.guard
	}
	err = c.complete(ctx, clientOf(&config))
	return config, err
}

// complete adds the logger, and the SASL mechanisms that live in packages of their own.
func (c *Cluster) complete(ctx context.Context, config *client.Config) error {
	config.Logger = c.Env.Debug
	if err := kerberos.Enable(config, c.Env.Getenv); err != nil {
		return err
	}
	return mskiam.Enable(ctx, config)
}

// Producer returns a producer's settings.
func (c *Cluster) Producer(ctx context.Context, defaults client.Properties) (produce.Config, error) {
	clientOf := func(config *produce.Config) *client.Config { return &config.Client }
	return Configure(ctx, c, defaults, produce.ConfigFromProperties, clientOf)
}

// Consumer returns a consumer's settings.
func (c *Cluster) Consumer(ctx context.Context, defaults client.Properties) (consume.Config, error) {
	clientOf := func(config *consume.Config) *client.Config { return &config.Client }
	return Configure(ctx, c, defaults, consume.ConfigFromProperties, clientOf)
}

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

// Config returns a plain client's settings.
func (c *Cluster) Config(ctx context.Context) (client.Config, error) {
	itself := func(config *client.Config) *client.Config { return config }
	return Configure(ctx, c, c.Defaults, client.ConfigFromProperties, itself)
}

// Client returns the command's one plain client, which the skeleton closes.
func (c *Cluster) Client(ctx context.Context) (*client.Client, error) {
	if c.client != nil {
		return c.client, nil
	}
	config, err := c.Config(ctx)
	if err != nil {
		return nil, err
	}
	c.client, err = client.New(config)
	return c.client, err
}

// Admin returns an admin client over [Cluster.Client].
func (c *Cluster) Admin(ctx context.Context) (*admin.Admin, error) {
	cluster, err := c.Client(ctx)
	if err != nil {
		return nil, err
	}
	return admin.New(cluster), nil
}

// Close ends the client's connections.
func (c *Cluster) Close() {
	if c.client != nil {
		c.client.Close()
		c.client = nil
	}
	if c.target != nil {
		c.target.Close()
	}
}
