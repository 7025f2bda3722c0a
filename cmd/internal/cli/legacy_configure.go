package cli

import (
	"cmp"
	"context"
	"maps"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/protocol/zookeeper"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/mskiam"
	"github.com/kgo-cli/kgo/pkg/produce"
)

const serversKey = "bootstrap.servers"

// Properties merges, from the weakest to the strongest: defaults, the environment, the file, --command-property
// and the other flags. It reads files once, since one may be a pipe.
func (c *Cluster) Properties(ctx context.Context, env *Env, defaults client.Properties) (client.Properties, error) {
	if c.given == nil {
		if err := c.read(ctx, env); err != nil {
			return nil, err
		}
	}
	merged := maps.Clone(c.given)
	for key, value := range defaults {
		if strings.TrimSpace(merged[key]) == "" { // Templates leave unset keys empty.
			merged[key] = value
		}
	}
	return merged, nil
}

func (c *Cluster) read(ctx context.Context, env *Env) error {
	given, err := ReadSettings(cmp.Or(c.configFile, env.Getenv(ConfigVariable)), "", nil)
	if err != nil {
		return err
	}
	if address := env.Getenv(BootstrapVariable); address != "" && (c.configFile == "" || strings.TrimSpace(given[serversKey]) == "") {
		given[serversKey] = address
	}
	pairs, err := ReadSettings("", "command-property", c.pairs)
	if err != nil {
		return err
	}
	maps.Copy(given, pairs)
	maps.Copy(given, c.overrides)
	given[serversKey] = cmp.Or(c.bootstrap, given[serversKey], given["metadata.broker.list"])
	if given, err = given.Resolve(env.Getenv); err != nil {
		return err
	}

	switch {
	case c.ByZooKeeper() && c.bootstrap != "":
		return Misuse("--zookeeper and --bootstrap-server cannot be used together")
	case c.ByZooKeeper():
		given[serversKey], err = c.askZooKeeper(ctx, props.NewReader(given))
	case strings.TrimSpace(given[serversKey]) == "":
		return Misuse("--bootstrap-server is required, unless " + BootstrapVariable + " or the property " + serversKey + " is set")
	}
	c.given = given
	return err
}

func (c *Cluster) askZooKeeper(ctx context.Context, r *props.Reader) (string, error) {
	timeout := time.Minute
	r.Millis("default.api.timeout.ms", &timeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	addresses, err := zookeeper.Brokers(ctx, c.zookeeper, cmp.Or(r.Get("security.protocol"), "PLAINTEXT"))
	return strings.Join(addresses, ","), err
}

func configure[C any](ctx context.Context, c *Cluster, env *Env, defaults client.Properties,
	parse func(client.Properties) (C, error), clientOf func(*C) *client.Config,
) (config C, err error) {
	properties, err := c.Properties(ctx, env, defaults)
	if err != nil {
		return config, err
	}
	if config, err = parse(properties); err != nil {
		return config, err
	}
	return config, mskiam.Enable(ctx, clientOf(&config))
}

// Given returns a property as the user set it, once a config has been made.
func (c *Cluster) Given(key string) string { return strings.TrimSpace(c.given[key]) }

// Producer returns a producer's settings.
func (c *Cluster) Producer(ctx context.Context, env *Env, defaults client.Properties) (produce.Config, error) {
	return configure(ctx, c, env, defaults, produce.ConfigFromProperties, func(config *produce.Config) *client.Config { return &config.Client })
}

// Consumer returns a consumer's settings.
func (c *Cluster) Consumer(ctx context.Context, env *Env, defaults client.Properties) (consume.Config, error) {
	return configure(ctx, c, env, defaults, consume.ConfigFromProperties, func(config *consume.Config) *client.Config { return &config.Client })
}

// Client returns a client, which the caller must close.
func (c *Cluster) Client(ctx context.Context, env *Env, defaults client.Properties) (*client.Client, error) {
	config, err := configure(ctx, c, env, defaults, client.ConfigFromProperties, func(config *client.Config) *client.Config { return config })
	if err != nil {
		return nil, err
	}
	return client.New(config)
}

// Admin returns an admin client, and the function that closes it.
func (c *Cluster) Admin(ctx context.Context, env *Env, defaults client.Properties) (*admin.Admin, func(), error) {
	cluster, err := c.Client(ctx, env, defaults)
	if err != nil {
		return nil, nil, err
	}
	return admin.New(cluster), cluster.Close, nil
}
