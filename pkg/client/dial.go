package client

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

type versionRange struct{ oldest, newest int16 }

// dialer takes a connection through each step before its first request.
type dialer struct {
	config  *Config
	address string
	step    string // the one being tried
	onPass  func(step, detail string)
}

func dial(ctx context.Context, config *Config, address string) (*Conn, error) {
	return (&dialer{config: config, address: address}).dial(ctx)
}

func (d *dialer) passed(step, detail string) {
	if d.onPass != nil {
		d.onPass(step, detail)
	}
}

func (d *dialer) dial(ctx context.Context) (*Conn, error) {
	setup, cancel := context.WithTimeout(ctx, d.config.DialTimeout)
	defer cancel()
	conn, err := d.open(setup)
	switch {
	case err == nil:
		return conn, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("connecting to %s: %w", d.address, ctx.Err())
	case setup.Err() != nil:
		return nil, &connectionError{d.address, fmt.Errorf("no answer within %v of connecting, at the %s step", d.config.DialTimeout, d.step)}
	case errors.Is(err, errTLSAlert):
		d.step = "tls"
		return nil, fmt.Errorf("%s expects TLS, but the connection is plaintext; set security.protocol to SSL or SASL_SSL", d.address)
	case errors.Is(err, wire.ErrMalformed):
		return nil, d.notKafka()
	case refusedByPeer(err): // In TLS 1.3 the verdict on a client's certificate comes after the handshake.
		d.step = "tls"
		return nil, d.explainAlert(err)
	}
	return nil, err
}

func (d *dialer) notKafka() error {
	return fmt.Errorf("%s does not speak Kafka's protocol; check the port", d.address)
}

func (d *dialer) open(ctx context.Context) (*Conn, error) {
	d.step = "tcp"
	socket, err := openSocket(ctx, d.config, d.address)
	if err != nil {
		return nil, err
	}
	if d.passed("tcp", "connected"); d.config.TLS != nil {
		d.step = "tls"
		if socket, err = d.secure(ctx, socket); err != nil {
			return nil, err
		}
	}

	d.step = "kafka"
	conn := newConn(socket, d.address, d.config)
	if err = conn.negotiate(ctx); err == nil {
		d.passed("kafka", fmt.Sprintf("serves %d kinds of request", len(conn.versions)))
	}
	if err == nil && d.config.SASL != nil {
		d.step = "sasl"
		if err = conn.authenticate(ctx); err == nil {
			d.passed("sasl", d.config.SASL.Name())
		}
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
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
	if release := wire.FirstRelease(request.ApiKey(), oldest); release != "" {
		message = "this needs Kafka " + release + " or later: " + message
	}
	return 0, &Error{kafka.UnsupportedVersion, message}
}
