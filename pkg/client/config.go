package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/kafka-go/sasl"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// Config says how to reach a cluster. Start from [DefaultConfig] or [ConfigFromProperties].
// Each field has the meaning of the Java client property named beside it.
type Config struct {
	// BootstrapServers (bootstrap.servers) are host:port addresses. A prefix such as PLAINTEXT:// is ignored,
	// and a missing host is localhost.
	BootstrapServers []string
	// BootstrapControllers (bootstrap.controllers), set in place of BootstrapServers, are the addresses of KRaft
	// controllers (Kafka 3.7 and later). Requests then go to the active controller, or to the one that [BrokerID]
	// names. Those that only brokers serve fail with [ErrUnsupported].
	BootstrapControllers []string
	ClientID             string // client.id

	// NoRebootstrap (metadata.recovery.strategy=none) never goes back to the bootstrap servers once brokers are known.
	NoRebootstrap bool
	// RebootstrapTrigger (metadata.recovery.rebootstrap.trigger.ms) is how long requests for metadata may fail before
	// the client forgets all brokers. At 0 it does so only when a broker asks for it.
	RebootstrapTrigger time.Duration

	DialTimeout    time.Duration // socket.connection.setup.timeout.ms
	RequestTimeout time.Duration // request.timeout.ms: one request's wait for its reply
	APITimeout     time.Duration // default.api.timeout.ms: one call with all its retries
	MaxIdle        time.Duration // connections.max.idle.ms; 0 keeps idle connections
	MetadataMaxAge time.Duration // metadata.max.age.ms

	Retries             int           // retries
	RetryBackoff        time.Duration // retry.backoff.ms
	RetryBackoffMax     time.Duration // retry.backoff.max.ms
	ReconnectBackoff    time.Duration // reconnect.backoff.ms
	ReconnectBackoffMax time.Duration // reconnect.backoff.max.ms

	// SendBuffer and ReceiveBuffer (send.buffer.bytes, receive.buffer.bytes) size the TCP buffers.
	// At 0 or less, the default, the operating system tunes them.
	SendBuffer, ReceiveBuffer int

	// TLS, if set, secures every connection. As in Java, a certificate without DNS names is matched by its CN.
	TLS *tls.Config
	// SkipHostnameCheck (an empty ssl.endpoint.identification.algorithm) accepts a trusted certificate for any name.
	SkipHostnameCheck bool
	// SASL, if set, authenticates every connection, and again before the broker's session ends.
	SASL sasl.Mechanism

	// Dial, if set, opens the transport in place of TCP.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)

	// Guard, if set, is asked before any request that would change the cluster leaves, with the cluster id that the
	// receiving broker gave. If it returns an error, the request fails with that and is not sent, and no topic is
	// created by being asked for. Producing, joining a group and committing are changes; validating one is not.
	// Guard must return quickly.
	Guard func(clusterID string) error

	// Logger, if set, gets every event that Hooks has, at level Debug. Secrets, records and the content of requests
	// are never logged.
	Logger *slog.Logger
	// Hooks are told what the client does.
	Hooks Hooks
}

// DefaultConfig returns the Java client's defaults for the given cluster.
func DefaultConfig(bootstrapServers ...string) Config {
	return Config{
		BootstrapServers:    bootstrapServers,
		ClientID:            "kgo",
		DialTimeout:         10 * time.Second,
		RequestTimeout:      30 * time.Second,
		APITimeout:          time.Minute,
		MaxIdle:             9 * time.Minute,
		MetadataMaxAge:      5 * time.Minute,
		RebootstrapTrigger:  5 * time.Minute,
		Retries:             math.MaxInt32,
		RetryBackoff:        100 * time.Millisecond,
		RetryBackoffMax:     time.Second,
		ReconnectBackoff:    50 * time.Millisecond,
		ReconnectBackoffMax: time.Second,
	}
}

func (c *Config) validate() error {
	switch {
	case c.DialTimeout <= 0:
		return errors.New("socket.connection.setup.timeout.ms must be above 0")
	case c.RequestTimeout <= 0 || c.RequestTimeout.Milliseconds() > math.MaxInt32:
		return fmt.Errorf("request.timeout.ms must be between 1 and %d", math.MaxInt32)
	case c.APITimeout <= 0:
		return errors.New("default.api.timeout.ms must be above 0")
	case len(c.ClientID) > math.MaxInt16:
		return fmt.Errorf("client.id must be at most %d bytes long", math.MaxInt16)
	case len(c.BootstrapServers) > 0 && c.usesControllers():
		return errors.New("give bootstrap.servers or bootstrap.controllers, not both")
	}
	return wire.CheckString("client.id", c.ClientID)
}

func parseAddresses(servers []string) ([]string, error) {
	if len(servers) == 0 {
		return nil, errors.New("bootstrap.servers is empty: give at least one host:port")
	}
	addresses := make([]string, len(servers))
	for i, server := range servers {
		if strings.Contains(server, "@") { // Not quoted: what precedes the @ is likely a password.
			return nil, errors.New("a bootstrap server must be host:port, without a user or password")
		}
		address := strings.TrimSpace(server)
		if _, rest, found := strings.Cut(address, "://"); found {
			address = rest
		}
		host, port, err := net.SplitHostPort(address)
		if err == nil {
			_, err = strconv.ParseUint(port, 10, 16)
		}
		if err != nil {
			return nil, fmt.Errorf("bootstrap server %q is not host:port", server)
		}
		if host == "" {
			host = "localhost"
		}
		addresses[i] = net.JoinHostPort(host, port)
	}
	return addresses, nil
}
