// Package connect turns a command's flags and the environment into client properties, and those into clients.
package connect

import (
	"fmt"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/client"
)

// These give the cluster's address, and a properties file, to commands that are not told one.
const (
	BootstrapVariable = "KGO_BOOTSTRAP_SERVER"
	ConfigVariable    = "KGO_COMMAND_CONFIG"
)

// Cluster is a command's way to a cluster. A command sets the exported fields, and hands it to the skeleton.
type Cluster struct {
	Env *cli.Env
	// Defaults are the properties of an admin client that the user has not set.
	Defaults client.Properties
	// OldConfigNames are other names of --command-config, which the Java tool has or had.
	OldConfigNames []string
	// Controllers adds --bootstrap-controller.
	Controllers bool

	bootstrap  string
	controller string
	zookeeper  string
	configFile string
	pairs      []string
	overrides  client.Properties

	given  client.Properties // all of the above, once read
	client *client.Client
}

// AddFlags defines --bootstrap-server, --command-config and --zookeeper. The skeleton calls it after the command's
// own flags are defined, so a command that needs these among its own may call it first.
func (c *Cluster) AddFlags(flags *pflag.FlagSet) {
	if flags.Lookup("bootstrap-server") != nil {
		return
	}
	flags.StringVar(&c.bootstrap, "bootstrap-server", "",
		"`host:port` of one or more brokers, with commas (default $"+BootstrapVariable+")")
	if c.Controllers {
		flags.StringVar(&c.controller, "bootstrap-controller", "",
			"`host:port` of one or more KRaft controllers, in place of brokers")
	}
	flags.StringVar(&c.configFile, "command-config", "",
		"`file` of Java client properties (default $"+ConfigVariable+")")
	cli.OldNames(flags, "command-config", c.OldConfigNames...)
	flags.StringVar(&c.zookeeper, "zookeeper", "",
		"look the brokers up at this `host:port[/chroot]`, on a cluster that has ZooKeeper")
}

// FromFlags returns the cluster that another command's parsed flags name, without that command's own properties.
func FromFlags(env *cli.Env, flags *pflag.FlagSet) *Cluster {
	c := &Cluster{Env: env}
	c.bootstrap, _ = flags.GetString("bootstrap-server")
	c.configFile, _ = flags.GetString("command-config")
	c.zookeeper, _ = flags.GetString("zookeeper")
	return c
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
			cli.OptionalValue(flags, flag.Name)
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

// ByController reports whether --bootstrap-controller is given.
func (c *Cluster) ByController() bool { return c.controller != "" }
