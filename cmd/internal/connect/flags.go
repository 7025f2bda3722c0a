// Package connect turns a command's flags and the environment into client properties, and those into clients.
package connect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/pkg/client"
)

// These give the cluster's address, a properties file, or a context to commands that are not told one.
const (
	BootstrapVariable = "KGO_BOOTSTRAP_SERVER"
	ConfigVariable    = "KGO_COMMAND_CONFIG"
	ContextVariable   = "KGO_CONTEXT"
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
	// NoContext is for the command that makes contexts, whose cluster is never given by one.
	NoContext bool

	flags       *pflag.FlagSet // nil if there is no command line
	contextName string
	bootstrap   string
	controller  string
	zookeeper   string
	configFile  string
	pairs       []string
	overrides   client.Properties

	// A command that copies has two clusters. The target's flags have a prefix.
	source, target *Cluster
	prefix         string
	isSource       bool // whether a target turned out to be its source's own cluster

	// These are read on first use.
	context    contextfile.Context
	unresolved client.Properties
	given      client.Properties
	protected  *protections
	client     *client.Client
}

// AddFlags defines --bootstrap-server, --context, --command-config and --zookeeper. The skeleton calls it after the
// command's own flags are defined, so a command that needs these among its own may call it first.
func (c *Cluster) AddFlags(flags *pflag.FlagSet) {
	if flags.Lookup("bootstrap-server") != nil {
		return
	}
	c.flags = flags
	flags.StringVar(&c.bootstrap, "bootstrap-server", "",
		"`host:port` of one or more brokers, with commas (default $"+BootstrapVariable+")")
	if !c.NoContext {
		flags.StringVar(&c.contextName, "context", "",
			"`name` of the context to use (default $"+ContextVariable+", or else the current one)")
	}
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

// AddCompletions has the shell offer the names of contexts.
func (c *Cluster) AddCompletions(command *cobra.Command) {
	for _, flag := range []string{"context", "to-context"} {
		if command.Flags().Lookup(flag) != nil {
			_ = command.RegisterFlagCompletionFunc(flag, CompleteContexts(c.Env)) // It fails only for an unknown flag.
		}
	}
}

// CompleteContexts offers the names of contexts.
func CompleteContexts(env *cli.Env) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		isOther := func(name string) bool { return !strings.HasPrefix(name, typed) }
		return slices.DeleteFunc(contextfile.Open(env.Getenv).Names(), isOther), cobra.ShellCompDirectiveNoFileComp
	}
}

// FromFlags returns the cluster that another command's parsed flags name, without that command's own properties.
func FromFlags(env *cli.Env, flags *pflag.FlagSet) *Cluster {
	c := &Cluster{Env: env}
	c.bootstrap, _ = flags.GetString("bootstrap-server")
	c.contextName, _ = flags.GetString("context")
	c.configFile, _ = flags.GetString("command-config")
	c.zookeeper, _ = flags.GetString("zookeeper")
	return c
}

// FromContext returns a context's cluster.
func FromContext(env *cli.Env, name string) *Cluster { return &Cluster{Env: env, contextName: name} }

// hasFlag is true also for a flag with an empty value, which is what a script's unset variable gives.
func (c *Cluster) hasFlag(name string) bool { return c.flags != nil && c.flags.Changed(c.prefix+name) }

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
