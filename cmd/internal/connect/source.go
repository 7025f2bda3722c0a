package connect

import (
	"cmp"
	"fmt"
	"maps"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/internal/units"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Unresolved returns the properties as the user gave them, with config providers' placeholders still in them. From the
// weakest to the strongest they are: the context or the environment, the file, --command-property, the other flags.
// It reads files once, since one may be a pipe.
func (c *Cluster) Unresolved() (client.Properties, error) {
	if c.unresolved == nil {
		unresolved, err := c.gather()
		if err != nil {
			return nil, err
		}
		c.unresolved = unresolved
	}
	return maps.Clone(c.unresolved), nil
}

// readGiven reads the properties file, and --command-property on top of it.
func (c *Cluster) readGiven() (client.Properties, error) {
	file := c.configFile
	if c.contextName == "" {
		file = cmp.Or(file, c.getenv(ConfigVariable))
	}
	return cli.ReadSettings(file, c.prefix+"command-property", c.pairs)
}

func (c *Cluster) gather() (client.Properties, error) {
	given, err := c.readGiven()
	if err != nil {
		return nil, err
	}
	maps.Copy(given, c.overrides)

	base, err := c.base(given)
	if err != nil {
		return nil, err
	}
	if len(base) > 0 { // The address is the base's. A template's empty key must not take it away.
		maps.DeleteFunc(given, func(key, _ string) bool { return isAddressKey(key) })
	}
	maps.Copy(base, given)
	return base, c.chooseAddress(base)
}

// base returns the properties that the given ones go on top of: a context's, the source's, or none.
func (c *Cluster) base(given client.Properties) (client.Properties, error) {
	hasAddress := c.hasAddressFlag() || contextfile.AddressIn(given) != ""
	if c.source != nil && !c.hasFlag("context") && !c.hasFlag("command-config") && !hasAddress {
		return c.sourceProperties()
	}
	name, err := c.chooseContext(hasAddress)
	if err != nil || name == "" {
		return client.Properties{}, err
	}
	c.context, err = c.store().Load(name)
	if err != nil {
		return nil, err
	}
	properties := client.Properties{}
	for key, value := range c.context.Properties {
		properties[key] = units.Expand(key, value)
	}
	return properties, nil
}

// chooseContext returns the name of the context to use, if any. A context's credentials go only to its own address, so
// it is either used with that, or not at all.
func (c *Cluster) chooseContext(hasAddress bool) (string, error) {
	if c.contextName != "" || c.hasFlag("context") {
		if hasAddress {
			return "", cli.Misusef("--%scontext has its own address, and cannot be used with %s",
				c.prefix, c.addressSource())
		}
		return c.contextName, cli.Usage(contextfile.CheckName(c.contextName))
	}
	if c.source != nil || c.NoContext {
		return "", nil
	}

	named := c.getenv(ContextVariable)
	settled := c.hasAddressFlag() || c.configFile != "" && hasAddress
	for _, other := range []string{BootstrapVariable, ConfigVariable} {
		if named != "" && c.getenv(other) != "" && !settled {
			return "", cli.Misusef("%s and %s are both set; unset one, or give --context", ContextVariable, other)
		}
	}
	hasFile := c.configFile != "" || c.hasFlag("command-config") || c.getenv(ConfigVariable) != ""
	switch {
	case hasAddress || hasFile || c.getenv(BootstrapVariable) != "":
		return "", nil
	case named != "":
		return named, nil
	case c.Env.AsJavaTool:
		return "", nil
	default:
		return c.store().Current()
	}
}

func (c *Cluster) hasAddressFlag() bool {
	return c.bootstrap != "" || c.ByController() || c.ByZooKeeper() ||
		c.hasFlag("bootstrap-server") || c.hasFlag("bootstrap-controller") || c.hasFlag("zookeeper")
}

// addressSource says where the command line has an address.
func (c *Cluster) addressSource() string {
	switch {
	case c.hasFlag("bootstrap-server"):
		return "--" + c.prefix + "bootstrap-server"
	case c.hasFlag("bootstrap-controller"):
		return "--bootstrap-controller"
	case c.hasFlag("zookeeper"):
		return "--zookeeper"
	default:
		return "the property " + serversKey
	}
}

// chooseAddress leaves in given the one address that counts. A file's address wins over the variable however the
// file was named, so that its credentials never go to another cluster by accident.
func (c *Cluster) chooseAddress(given client.Properties) error {
	value := func(key string) string { return trimmed(given, key) }
	switch {
	case c.ByZooKeeper() && c.bootstrap != "":
		return cli.Misuse("--zookeeper and --bootstrap-server cannot be used together")
	case c.ByController() && (c.bootstrap != "" || c.ByZooKeeper()):
		return cli.Misuse("--bootstrap-controller cannot be used with --bootstrap-server or --zookeeper")
	case c.ByController():
		given[controllersKey] = c.controller
		delete(given, serversKey)
		return nil
	case c.bootstrap == "" && !c.ByZooKeeper() && value(serversKey) == "" && value(controllersKey) != "":
		return nil
	}
	delete(given, controllersKey)
	given[serversKey] = cmp.Or(c.bootstrap, value(serversKey), value(oldServersKey), c.getenv(BootstrapVariable))
	if value(serversKey) == "" && !c.ByZooKeeper() {
		return cli.Misuse(c.noAddress())
	}
	return nil
}

func (c *Cluster) noAddress() string {
	if c.source != nil {
		return fmt.Sprintf("--%sbootstrap-server is required, unless --%scommand-config has the property %s",
			c.prefix, c.prefix, serversKey)
	}
	message := fmt.Sprintf("--bootstrap-server is required, unless %s or the property %s is set",
		BootstrapVariable, serversKey)
	if !c.NoContext && len(c.store().Names()) > 0 {
		message += ", or --context is given"
	}
	return message
}

func isAddressKey(key string) bool {
	return key == serversKey || key == controllersKey || key == oldServersKey
}

// getenv hides from a target the variables that describe the source.
func (c *Cluster) getenv(name string) string {
	if c.source != nil && !c.isSource && (name == BootstrapVariable || name == ConfigVariable || name == "KAFKA_OPTS") {
		return ""
	}
	return c.Env.Getenv(name)
}

func (c *Cluster) store() contextfile.Store { return contextfile.Open(c.Env.Getenv) }
