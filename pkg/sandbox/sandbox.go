// Package sandbox runs a cluster of three brokers inside the process, for tests of programs that use Kafka. It starts
// in milliseconds, needs nothing installed, and serves any client, in any language.
//
// It has topics and their main settings, idempotence, transactions, retention and both consumer group protocols. It
// listens on loopback and has no authentication, ACLs, quotas or share groups. Replicas share one log, so they are
// always in sync and cannot move. What it does not do, it refuses or does not advertise. Its speed says nothing of
// Kafka's.
//
// It also serves a schema registry with Confluent's API, which can tell the compatibility of Avro schemas only.
package sandbox

import (
	"cmp"
	"fmt"
	"log/slog"
	"math"
	"slices"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kgo-cli/kgo/internal/sandbox"
)

// Config says how to start a cluster. The zero value suits tests, which may then run in parallel.
type Config struct {
	// Port is broker 1's, and brokers 2 and 3 take the next two. At 0, they take any that are free.
	Port int
	// RegistryPort is the schema registry's. At 0, it takes any that is free.
	RegistryPort int
	// ClusterID is "kgo-sandbox" if it is empty. It has at most 255 letters, digits, dots, dashes and underscores.
	ClusterID string
	// Logger, if set, gets the name and size of each request, served or refused, at the level Debug.
	Logger *slog.Logger
}

// Cluster is a running sandbox. Its methods may be called from any goroutine.
type Cluster struct {
	brokers   *sandbox.Sandbox
	addresses []string
	registry  string
}

// Start returns a cluster without topics that is ready for clients. As on a broker with the default settings, a topic
// that a client asks for is created, with one partition. Records are kept in a temporary directory.
func Start(config Config) (*Cluster, error) {
	const highestPort = math.MaxUint16 - 2
	if config.Port < 0 || config.Port > highestPort {
		return nil, fmt.Errorf("the sandbox's port is %d, but must be between 0 and %d", config.Port, highestPort)
	}
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	id := cmp.Or(config.ClusterID, sandbox.ClusterID)
	if err := sandbox.CheckClusterID(id); err != nil {
		return nil, err
	}
	brokers, err := sandbox.StartLogging(config.Logger, config.Port, kfake.ClusterID(id))
	if err != nil {
		return nil, err
	}
	registry, err := brokers.ServeRegistry(config.RegistryPort)
	if err != nil {
		_ = brokers.Close()
		return nil, err
	}
	return &Cluster{brokers: brokers, addresses: brokers.Addresses(), registry: registry}, nil
}

// RegistryURL is the schema registry's address, for schema.registry.url.
func (c *Cluster) RegistryURL() string { return c.registry }

// Addresses returns each broker's host:port, for bootstrap.servers.
func (c *Cluster) Addresses() []string { return slices.Clone(c.addresses) }

// Close stops the brokers and removes their records. It may be called more than once.
func (c *Cluster) Close() error { return c.brokers.Close() }
