package client

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"

	"github.com/kgo-cli/kgo/internal/wire"
)

type versionRange struct{ oldest, newest int16 }

// dial takes a connection through each step before its first request: the transport, then the versions.
// Authentication belongs after those.
func dial(ctx context.Context, config *Config, address string) (*Conn, error) {
	setup, cancel := context.WithTimeout(ctx, config.DialTimeout)
	defer cancel()

	socket, err := openSocket(setup, config, address)
	if err == nil {
		conn := newConn(socket, address, config)
		if err = conn.negotiate(setup); err == nil {
			return conn, nil
		}
		conn.Close()
	}

	switch {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("connecting to %s: %w", address, ctx.Err())
	case setup.Err() != nil:
		return nil, &connectionError{address, fmt.Errorf("no answer within %v of connecting", config.DialTimeout)}
	case errors.Is(err, errTLSAlert):
		return nil, fmt.Errorf("%s expects TLS, but the connection is plaintext", address)
	case errors.Is(err, wire.ErrMalformed):
		return nil, fmt.Errorf("%s does not speak Kafka's protocol; check the port", address)
	}
	return nil, err
}

func openSocket(ctx context.Context, config *Config, address string) (net.Conn, error) {
	open := config.Dial
	if open == nil {
		open = new(net.Dialer).DialContext
	}
	socket, err := open(ctx, "tcp", address)
	if err != nil {
		if failed, ok := errors.AsType[*net.OpError](err); ok {
			err = failed.Err // without the address, which connectionError adds
		}
		return nil, &connectionError{address, err}
	}
	if tcp, ok := socket.(*net.TCPConn); ok {
		// The sizes are hints, which the system may cap or refuse.
		if config.SendBuffer > 0 {
			_ = tcp.SetWriteBuffer(config.SendBuffer)
		}
		if config.ReceiveBuffer > 0 {
			_ = tcp.SetReadBuffer(config.ReceiveBuffer)
		}
	}
	return socket, nil
}

func (c *Conn) negotiate(ctx context.Context) error {
	c.versions = map[protocol.ApiKey]versionRange{protocol.ApiVersions: {0, 0}}
	reply, err := c.RoundTrip(ctx, &apiversions.Request{})
	if err != nil {
		return err
	}
	supported := reply.(*apiversions.Response)
	if err := ErrorFor(supported.ErrorCode, ""); err != nil {
		return fmt.Errorf("broker at %s: %w", c.address, err)
	}
	for _, api := range supported.ApiKeys {
		c.versions[protocol.ApiKey(api.ApiKey)] = versionRange{api.MinVersion, api.MaxVersion}
	}
	return nil
}

// versionFor picks the newest version that both sides speak.
func (c *Conn) versionFor(request wire.Request) (int16, error) {
	oldest, newest := request.Versions()
	broker, known := c.versions[request.ApiKey()]
	version := min(newest, broker.newest)
	if known && version >= max(oldest, broker.oldest) {
		return version, nil
	}
	name := wire.Name(request.ApiKey())
	message := fmt.Sprintf("the broker at %s does not support %s requests", c.address, name)
	if known {
		message = fmt.Sprintf("the broker at %s supports %s v%d to v%d, but v%d to v%d is needed",
			c.address, name, broker.oldest, broker.newest, oldest, newest)
	}
	return 0, &Error{kafka.UnsupportedVersion, message}
}
