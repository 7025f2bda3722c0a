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

// authenticate runs SASL, also on a connection that is in use. The caller is the only writer. Each exchange with the
// broker has request.timeout.ms, and the mechanism may take as long as ctx allows to get its credentials.
func (c *Conn) authenticate(ctx context.Context) error {
	host, port, _ := net.SplitHostPort(c.address)
	number, _ := strconv.Atoi(port)
	ctx = sasl.WithMetadata(ctx, &sasl.Metadata{Host: host, Port: number})
	steps, message, err := c.config.SASL.Start(ctx) // First, so that the broker does not wait for a token endpoint.
	if errors.Is(err, auth.ErrUnavailable) {
		return &connectionError{address: c.address, cause: err}
	} else if err != nil {
		return c.refused(err.Error())
	}
	began := time.Now()
	if err := c.offerMechanism(ctx, c.config.SASL.Name()); err != nil {
		return err
	}

	for done := false; !done; {
		reply, err := exchange[*saslauthenticate.Response](ctx, c, &saslauthenticate.Request{AuthBytes: message})
		if err != nil {
			return err
		}
		if err := ErrorFor(reply.ErrorCode, reply.ErrorMessage); err != nil {
			cause := fmt.Sprintf("it does not accept the credentials (%v)", err)
			if hinter, ok := steps.(auth.Hinter); ok {
				cause += "; " + hinter.RefusalHint()
			}
			return c.refused(cause)
		}
		done, message, err = steps.Next(ctx, reply.AuthBytes)
		if err != nil {
			return c.refused(err.Error())
		}
		c.renewAt = renewalTime(began, reply.SessionLifetimeMs)
	}
	return nil
}

// renewalTime is zero for a session that does not end.
func renewalTime(began time.Time, lifetimeMs int64) time.Time {
	const longest = 30 * 24 * time.Hour
	const soonest = 1100 * time.Millisecond // A broker allows one renewal a second.
	if lifetimeMs <= 0 {
		return time.Time{}
	}
	lifetime := time.Duration(min(lifetimeMs, longest.Milliseconds())) * time.Millisecond
	return began.Add(max(lifetime/5*4, time.Since(began)+soonest))
}

func (c *Conn) refused(cause string) error {
	message := fmt.Sprintf("%s authentication to %s failed: %s", c.config.SASL.Name(), c.address, cause)
	return &Error{Code: kafka.SASLAuthenticationFailed, Message: message}
}

func (c *Conn) offerMechanism(ctx context.Context, name string) error {
	reply, err := exchange[*saslhandshake.Response](ctx, c, &saslhandshake.Request{Mechanism: name})
	if err != nil {
		return err
	}
	switch code := kafka.Error(reply.ErrorCode); code {
	case kafka.UnsupportedSASLMechanism:
		return &Error{Code: code, Message: fmt.Sprintf("%s does not offer the sasl.mechanism %s, only %s",
			c.address, name, strings.Join(reply.Mechanisms, ", "))}
	case kafka.IllegalSASLState:
		return &Error{Code: code, Message: c.address +
			" does not use SASL; set security.protocol to PLAINTEXT or SSL, or use the SASL port"}
	default:
		return ErrorFor(reply.ErrorCode, "")
	}
}

// renewSession authenticates again before the broker's session ends. Replies that are due still come first.
func (c *Conn) renewSession(ctx context.Context) error {
	if c.renewAt.IsZero() || time.Now().Before(c.renewAt) {
		return nil
	}
	err := c.authenticate(ctx)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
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
	message := fmt.Sprintf("%s requires SASL; set security.protocol=%s, credentials, and a sasl.mechanism of %s",
		conn.address, protocol, strings.Join(reply.Mechanisms, ", "))
	return &Error{Code: kafka.IllegalSASLState, Message: message}
}
