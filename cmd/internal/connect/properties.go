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

// Properties returns those of [Cluster.Unresolved] with the values of config providers, on top of defaults.
func (c *Cluster) Properties(ctx context.Context, defaults client.Properties) (client.Properties, error) {
	if c.given == nil {
		given, err := c.resolve(ctx)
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
func (c *Cluster) Given(key string) string { return trimmed(c.given, key) }

func trimmed(p client.Properties, key string) string { return strings.TrimSpace(p[key]) }

func (c *Cluster) resolve(ctx context.Context) (client.Properties, error) {
	given, err := c.Unresolved()
	if err != nil {
		return nil, err
	}
	given, err = given.Resolve(c.getenv)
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
