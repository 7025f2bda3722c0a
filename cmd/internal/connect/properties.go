package connect

import (
	"cmp"
	"context"
	"maps"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/protocol/zookeeper"
	"github.com/kgo-cli/kgo/pkg/client"
)

const (
	serversKey     = "bootstrap.servers"
	oldServersKey  = "metadata.broker.list"
	controllersKey = "bootstrap.controllers"
)

// Properties merges, from the weakest to the strongest: defaults, the environment, the file, --command-property
// and the other flags. It reads files once, since one may be a pipe.
func (c *Cluster) Properties(ctx context.Context, defaults client.Properties) (client.Properties, error) {
	if c.given == nil {
		given, err := c.read(ctx)
		if err != nil {
			return nil, err
		}
		c.given = given
	}
	merged := maps.Clone(c.given)
	for key, value := range defaults {
		if c.Given(key) == "" { // Templates leave unset keys empty.
			merged[key] = value
		}
	}
	return merged, nil
}

// Given returns a property as the user set it, once a client or its config has been made.
func (c *Cluster) Given(key string) string { return strings.TrimSpace(c.given[key]) }

func (c *Cluster) read(ctx context.Context) (client.Properties, error) {
	given, err := cli.ReadSettings(cmp.Or(c.configFile, c.Env.Getenv(ConfigVariable)), "command-property", c.pairs)
	if err != nil {
		return nil, err
	}
	maps.Copy(given, c.overrides)
	if err := c.chooseAddress(given); err != nil {
		return nil, err
	}
	given, err = given.Resolve(c.Env.Getenv)
	if err != nil {
		return nil, err
	}
	if err := checkIDs(given); err != nil {
		return nil, err
	}
	if c.ByZooKeeper() {
		given[serversKey], err = c.askZooKeeper(ctx, props.NewReader(given))
	}
	return given, err
}

// chooseAddress leaves in given the one address that counts. A file's address wins over the variable however the
// file was named, so that its credentials never go to another cluster by accident.
func (c *Cluster) chooseAddress(given client.Properties) error {
	value := func(key string) string { return strings.TrimSpace(given[key]) }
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
	given[serversKey] = cmp.Or(c.bootstrap, value(serversKey), value(oldServersKey), c.Env.Getenv(BootstrapVariable))
	if value(serversKey) == "" && !c.ByZooKeeper() {
		return cli.Misusef("--bootstrap-server is required, unless %s or the property %s is set",
			BootstrapVariable, serversKey)
	}
	return nil
}

// checkIDs refuses the ids that the protocol cannot carry, as the skeleton does for those given by flags.
func checkIDs(given client.Properties) error {
	for _, key := range []string{"client.id", "group.id", "group.instance.id", "transactional.id"} {
		switch id := given[key]; {
		case !utf8.ValidString(id):
			return cli.Misusef("%s is %.100q, which is not UTF-8", key, id)
		case len(id) > math.MaxInt16:
			return cli.Misusef("%s has %d bytes, and an id may have %d", key, len(id), math.MaxInt16)
		}
	}
	return nil
}

func (c *Cluster) askZooKeeper(ctx context.Context, r *props.Reader) (string, error) {
	timeout := time.Minute
	r.Millis("default.api.timeout.ms", &timeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	addresses, err := zookeeper.Brokers(ctx, c.zookeeper, cmp.Or(r.Get("security.protocol"), "PLAINTEXT"))
	return strings.Join(addresses, ","), err
}
