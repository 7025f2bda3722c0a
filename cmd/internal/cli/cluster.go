package cli

import (
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// BootstrapVariable gives the cluster's address to commands that are not told one.
const BootstrapVariable = "KGO_BOOTSTRAP_SERVER"

// Cluster holds the flags that say how to reach a cluster.
type Cluster struct {
	bootstrap  string
	configFile string
	pairs      []string
	overrides  client.Properties
}

// AddFlags defines --bootstrap-server and --command-config.
func (c *Cluster) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.bootstrap, "bootstrap-server", "", "`host:port` of one or more brokers, with commas (default $"+BootstrapVariable+")")
	flags.StringVar(&c.configFile, "command-config", "", "`file` of Java client properties")
}

// AddPropertyFlag defines --command-property.
func (c *Cluster) AddPropertyFlag(flags *pflag.FlagSet) {
	flags.StringArrayVar(&c.pairs, "command-property", nil, "client property as `key=value`; overrides the file")
}

// PropertyFlag is a flag that stands for a client property.
type PropertyFlag struct {
	Name, Key string
	// Value names the value in help. Bare, if set, is the value when none is given.
	Value, Bare string
}

// AddPropertyFlags defines flags that override --command-property.
func (c *Cluster) AddPropertyFlags(flags *pflag.FlagSet, list ...PropertyFlag) {
	for _, flag := range list {
		flags.Func(flag.Name, fmt.Sprintf("`%s` for the property %s", flag.Value, flag.Key), func(value string) error {
			c.Override(flag.Key, value)
			return nil
		})
		if flag.Bare != "" {
			OptionalValue(flags, flag.Name)
			flags.Lookup(flag.Name).NoOptDefVal = flag.Bare
		}
	}
}

// Override sets a property that one of a command's own flags stands for.
func (c *Cluster) Override(key, value string) {
	if c.overrides == nil {
		c.overrides = client.Properties{}
	}
	c.overrides[key] = value
}

// Properties merges, from the weakest to the strongest: defaults, the environment, the file, --command-property
// and the other flags.
func (c *Cluster) Properties(env *Env, defaults client.Properties) (client.Properties, error) {
	const servers = "bootstrap.servers"
	merged := client.Properties{servers: env.Getenv(BootstrapVariable)}
	maps.Copy(merged, defaults)
	given, err := ReadSettings(c.configFile, "command-property", c.pairs)
	if err != nil {
		return nil, err
	}
	for key, value := range given {
		if strings.TrimSpace(value) != "" { // Templates leave unset keys empty.
			merged[key] = value
		}
	}
	maps.Copy(merged, c.overrides)
	if c.bootstrap != "" {
		merged[servers] = c.bootstrap
	}
	if strings.TrimSpace(merged[servers]) == "" {
		return nil, Misuse("--bootstrap-server is required, unless " + BootstrapVariable + " or the property " + servers + " is set")
	}
	return merged, nil
}

// Admin returns an admin client, and the function that closes it.
func (c *Cluster) Admin(env *Env, defaults client.Properties) (*admin.Admin, func(), error) {
	properties, err := c.Properties(env, defaults)
	if err != nil {
		return nil, nil, err
	}
	config, err := client.ConfigFromProperties(properties)
	if err != nil {
		return nil, nil, err
	}
	cluster, err := client.New(config)
	if err != nil {
		return nil, nil, err
	}
	return admin.New(cluster), cluster.Close, nil
}

// ReadSettings reads a properties file, if path is not empty, and then the key=value pairs of the named flag.
func ReadSettings(path, flag string, pairs []string) (client.Properties, error) {
	settings := client.Properties{}
	if path != "" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer func() { _ = file.Close() }()
		if settings, err = client.ReadProperties(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	for i, pair := range pairs {
		key, value, ok := strings.Cut(pair, "=")
		if key = strings.TrimSpace(key); !ok || key == "" { // Not quoted: it may be the rest of a password.
			return nil, Usage(fmt.Errorf("value %d of --%s is not key=value", i+1, flag))
		}
		settings[key] = value
	}
	return settings, nil
}
