package connect

import (
	"maps"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/pkg/client"
)

// AddTarget defines --to-context, --to-bootstrap-server, --to-command-config and --to-command-property, and returns the
// second cluster that they name. It is closed with c.
//
// The target gets nothing of c's properties or variables, and so none of its credentials. If the flags name no cluster,
// the target is c's own, with c's properties under those of --to-command-property.
func (c *Cluster) AddTarget(flags *pflag.FlagSet) *Cluster {
	t := &Cluster{Env: c.Env, Defaults: c.Defaults, source: c, flags: flags, prefix: "to-"}
	flags.StringVar(&t.contextName, "to-context", "", "`name` of the target's context (default: the source's cluster)")
	flags.StringVar(&t.bootstrap, "to-bootstrap-server", "", "`host:port` of one or more of the target's brokers")
	flags.StringVar(&t.configFile, "to-command-config", "", "`file` of Java client properties for the target")
	flags.StringArrayVar(&t.pairs, "to-command-property", nil, "client property of the target as `key=value`")
	c.target = t
	return t
}

// sourceProperties makes a target the source's own cluster. What the source's flags override is for reading.
func (c *Cluster) sourceProperties() (client.Properties, error) {
	properties, err := c.source.Unresolved()
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(properties, func(key, _ string) bool {
		_, overridden := c.source.overrides[key]
		return overridden && !isAddressKey(key)
	})
	c.isSource = true
	c.context = c.source.context
	c.zookeeper = c.source.zookeeper
	return properties, nil
}
