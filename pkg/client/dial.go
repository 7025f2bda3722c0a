package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// dialer takes a connection through each step before its first request.
type dialer struct {
	config  *Config
	address string
	step    string // the one being tried
	onPass  func(step, detail string)
}

func dial(ctx context.Context, config *Config, address string) (*Conn, error) {
	began := time.Now()
	conn, err := (&dialer{config: config, address: address}).dial(ctx)
	config.notifyConnect(ConnectEvent{Address: address, Duration: time.Since(began), Err: err})
	if err == nil {
		conn.established.Store(true)
	}
	return conn, err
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
	if err != nil && ctx.Err() == nil && setup.Err() != nil {
		silent := fmt.Errorf("no answer within %v of connecting, at the %s step", d.config.DialTimeout, d.step)
		return nil, &connectionError{address: d.address, cause: silent}
	}
	// SASL has time limits of its own, since getting credentials may take longer than a connection may.
	if err == nil && d.config.SASL != nil {
		err = d.authenticate(ctx, conn)
	}
	switch {
	case err == nil:
		return conn, nil
	case ctx.Err() != nil:
		return nil, fmt.Errorf("connecting to %s: %w", d.address, ctx.Err())
	case errors.Is(err, errTLSAlert):
		d.step = "tls"
		return nil, fmt.Errorf(
			"%s expects TLS, but the connection is plaintext; set security.protocol to SSL or SASL_SSL", d.address)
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
	d.passed("tcp", "connected")
	if d.config.TLS != nil {
		d.step = "tls"
		socket, err = d.secure(ctx, socket)
		if err != nil {
			return nil, err
		}
	}

	d.step = "kafka"
	conn := newConn(socket, d.address, d.config)
	if err := conn.negotiate(ctx); err != nil {
		conn.Close()
		return nil, err
	}
	d.passed("kafka", fmt.Sprintf("serves %d kinds of request", len(conn.capabilities.versions)))
	return conn, nil
}

func (d *dialer) authenticate(ctx context.Context, conn *Conn) error {
	d.step = "sasl"
	if err := conn.authenticate(ctx); err != nil {
		conn.Close()
		return err
	}
	d.passed("sasl", d.config.SASL.Name())
	return nil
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
		return nil, &connectionError{address: address, cause: err}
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
