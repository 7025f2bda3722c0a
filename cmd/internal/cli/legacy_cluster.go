package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/pkg/client"
)

// These give the cluster's address, and a properties file, to commands that are not told one.
const (
	BootstrapVariable = "KGO_BOOTSTRAP_SERVER"
	ConfigVariable    = "KGO_COMMAND_CONFIG"
)

// Cluster holds the flags that say how to reach a cluster.
type Cluster struct {
	bootstrap  string
	zookeeper  string
	configFile string
	pairs      []string
	overrides  client.Properties
	given      client.Properties // all of the above, once read
}

// AddFlags defines --bootstrap-server, --command-config and --zookeeper.
func (c *Cluster) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&c.bootstrap, "bootstrap-server", "", "`host:port` of one or more brokers, with commas (default $"+BootstrapVariable+")")
	flags.StringVar(&c.configFile, "command-config", "", "`file` of Java client properties (default $"+ConfigVariable+")")
	flags.StringVar(&c.zookeeper, "zookeeper", "", "look the brokers up at this `host:port[/chroot]`, on a cluster that has ZooKeeper")
}

// ClusterOf is what a command's parsed flags say, without its own properties.
func ClusterOf(flags *pflag.FlagSet) *Cluster {
	var c Cluster
	c.bootstrap, _ = flags.GetString("bootstrap-server")
	c.configFile, _ = flags.GetString("command-config")
	c.zookeeper, _ = flags.GetString("zookeeper")
	return &c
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

// ByZooKeeper reports whether --zookeeper is given.
func (c *Cluster) ByZooKeeper() bool { return c.zookeeper != "" }
