package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/saslauthenticate"
	"github.com/segmentio/kafka-go/protocol/saslhandshake"
	"github.com/segmentio/kafka-go/sasl"

	"github.com/kgo-cli/kgo/internal/security/auth"
)

// authenticate runs SASL, also on a connection that is in use. The caller is the only writer.
func (c *Conn) authenticate(ctx context.Context) error {
	mechanism, began := c.config.SASL, time.Now()
	host, port, _ := net.SplitHostPort(c.address)
	number, _ := strconv.Atoi(port)
	ctx = sasl.WithMetadata(ctx, &sasl.Metadata{Host: host, Port: number})
	steps, message, err := mechanism.Start(ctx) // First, so that the broker does not wait for a token endpoint.
	if errors.Is(err, auth.ErrUnavailable) {
		return &connectionError{c.address, err}
	} else if err != nil {
		return c.refused(err.Error())
	}
	if err := c.offerMechanism(ctx, mechanism.Name()); err != nil {
		return err
	}

	for done := false; !done; {
		reply, err := exchange[*saslauthenticate.Response](ctx, c, &saslauthenticate.Request{AuthBytes: message})
		if err != nil {
			return err
		} else if reply.ErrorCode != 0 {
			return c.refused(fmt.Sprintf("it does not accept the credentials (%v)", ErrorFor(reply.ErrorCode, reply.ErrorMessage)))
		}
		if done, message, err = steps.Next(ctx, reply.AuthBytes); err != nil {
			return c.refused(err.Error())
		}
		if c.renewAt = (time.Time{}); reply.SessionLifetimeMs > 0 {
			const longest, soonest = 30 * 24 * time.Hour, 1100 * time.Millisecond // A broker allows one renewal a second.
			lifetime := time.Duration(min(reply.SessionLifetimeMs, longest.Milliseconds())) * time.Millisecond
			c.renewAt = began.Add(max(lifetime/5*4, time.Since(began)+soonest))
		}
	}
	return nil
}

func (c *Conn) refused(cause string) error {
	return &Error{kafka.SASLAuthenticationFailed, fmt.Sprintf("%s authentication to %s failed: %s", c.config.SASL.Name(), c.address, cause)}
}

func (c *Conn) offerMechanism(ctx context.Context, name string) error {
	reply, err := exchange[*saslhandshake.Response](ctx, c, &saslhandshake.Request{Mechanism: name})
	if err != nil {
		return err
	}
	switch code := kafka.Error(reply.ErrorCode); code {
	case kafka.UnsupportedSASLMechanism:
		return &Error{code, fmt.Sprintf("%s does not offer the sasl.mechanism %s, only %s", c.address, name, strings.Join(reply.Mechanisms, ", "))}
	case kafka.IllegalSASLState:
		return &Error{code, c.address + " does not use SASL; set security.protocol to PLAINTEXT or SSL, or use the SASL port"}
	default:
		return ErrorFor(reply.ErrorCode, "")
	}
}

// renewSession authenticates again before the broker's session ends. Replies that are due still come first.
func (c *Conn) renewSession(ctx context.Context) error {
	if c.renewAt.IsZero() || time.Now().Before(c.renewAt) {
		return nil
	}
	bounded, cancel := context.WithTimeout(ctx, c.config.RequestTimeout)
	defer cancel()
	err := c.authenticate(bounded)
	switch {
	case err == nil:
		return nil
	case bounded.Err() != nil:
		return c.fail(errors.New("authenticating again was cut off"))
	default:
		_ = c.fail(err) // Other requests may try a new connection.
		return err
	}
}

// exchange is RoundTrip for the holder of c.writer.
func exchange[R protocol.Message](ctx context.Context, c *Conn, request protocol.Message) (R, error) {
	reply, err := c.roundTrip(ctx, request, c.sendAsWriter)
	typed, _ := reply.(R)
	return typed, err
}

// explainHangUp finds out if a broker hung up on a connection's first request for want of SASL. Only such a broker
// answers an unknown mechanism with its own.
func explainHangUp(ctx context.Context, conn *Conn, err error) error {
	if conn.config.SASL != nil || conn.served.Load() > 1 || !errors.As(err, new(*connectionError)) {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, conn.config.DialTimeout)
	defer cancel()
	probe, probeErr := dial(ctx, conn.config, conn.address)
	if probeErr != nil {
		return err
	}
	defer probe.Close()
	reply, probeErr := exchange[*saslhandshake.Response](ctx, probe, &saslhandshake.Request{Mechanism: "NONE"})
	if probeErr != nil || kafka.Error(reply.ErrorCode) != kafka.UnsupportedSASLMechanism {
		return err
	}
	protocol := "SASL_PLAINTEXT"
	if conn.config.TLS != nil {
		protocol = "SASL_SSL"
	}
	return &Error{kafka.IllegalSASLState, fmt.Sprintf("%s requires SASL; set security.protocol=%s, credentials, and a sasl.mechanism of %s",
		conn.address, protocol, strings.Join(reply.Mechanisms, ", "))}
}
