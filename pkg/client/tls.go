package client

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"strings"

	"github.com/kgo-cli/kgo/internal/security/auth"
)

// settledError is a failure to connect that waiting will not mend.
type settledError struct{ exception, message string }

func (e *settledError) Error() string { return e.message }

// JavaException is what scripts know the failure by.
func (e *settledError) JavaException() string { return e.exception }

func tlsFailure(address, cause string) error {
	return &settledError{exception: "SslAuthenticationException", message: "TLS with " + address + " failed: " + cause}
}

func (d *dialer) secure(ctx context.Context, socket net.Conn) (net.Conn, error) {
	config := d.config.TLS.Clone()
	if config.ServerName == "" {
		config.ServerName, _, _ = net.SplitHostPort(d.address)
	}
	auth.VerifyAsJava(config, config.ServerName, d.config.SkipHostnameCheck)
	conn := tls.Client(socket, config)
	if err := conn.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		return nil, d.explainHandshake(ctx, err)
	}
	state := conn.ConnectionState()
	subject := state.PeerCertificates[0].Subject
	d.passed("tls", fmt.Sprintf("%s, certificate of %s", tls.VersionName(state.Version), subject))
	return conn, nil
}

func (d *dialer) explainHandshake(ctx context.Context, err error) error {
	switch {
	case errors.Is(err, auth.ErrUnknownAuthority):
		return tlsFailure(d.address, err.Error()+"; add that to the truststore (ssl.truststore.location)")
	case errors.Is(err, auth.ErrInvalidCertificate), errors.Is(err, auth.ErrOtherHost):
		return tlsFailure(d.address, err.Error())
	case errors.As(err, new(tls.RecordHeaderError)):
		return d.notKafka()
	case refusedByPeer(err):
		return d.explainAlert(err)
	case strings.HasPrefix(err.Error(), "tls: "):
		return tlsFailure(d.address, err.Error())
	}
	// A plaintext broker hangs up on a handshake, and so does a proxy whose broker is still starting.
	plain := *d.config
	plain.TLS = nil
	plain.SASL = nil
	conn, probeErr := dial(ctx, &plain, d.address)
	if probeErr == nil {
		conn.Close()
		return tlsFailure(d.address,
			"that port speaks plaintext; use security.protocol PLAINTEXT or SASL_PLAINTEXT, or the TLS port")
	}
	return &connectionError{address: d.address, cause: fmt.Errorf("the TLS handshake broke off: %w", err)}
}

func refusedByPeer(err error) bool {
	alert, ok := errors.AsType[*net.OpError](err)
	return ok && alert.Op == "remote error"
}

func (d *dialer) explainAlert(err error) error {
	alert, _ := errors.AsType[*net.OpError](err)
	switch text := alert.Err.Error(); {
	case !strings.Contains(text, "certificate"):
		return tlsFailure(d.address,
			"it answers "+text+"; it may need another TLS version or cipher suite, or a client certificate")
	case len(d.config.TLS.Certificates) == 0:
		return tlsFailure(d.address, "it requires a client certificate; set ssl.keystore.location")
	default:
		return tlsFailure(d.address,
			"it does not accept the client certificate ("+text+"); that must be signed by an authority in its truststore")
	}
}
