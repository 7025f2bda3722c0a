package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
)

// settledError is a failure to connect that waiting will not mend.
type settledError struct{ exception, message string }

func (e *settledError) Error() string { return e.message }

// JavaException is what scripts know the failure by.
func (e *settledError) JavaException() string { return e.exception }

func tlsFailure(address, cause string) error {
	return &settledError{"SslAuthenticationException", "TLS with " + address + " failed: " + cause}
}

func (d *dialer) secure(ctx context.Context, socket net.Conn) (net.Conn, error) {
	config := d.config.TLS.Clone()
	if config.ServerName == "" {
		config.ServerName, _, _ = net.SplitHostPort(d.address)
	}
	if callers := config.VerifyConnection; !config.InsecureSkipVerify {
		config.InsecureSkipVerify = true // Go's own check cannot leave the name out, or fall back to the CN.
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if err := d.verify(config, state.PeerCertificates); err != nil || callers == nil {
				return err
			}
			return callers(state)
		}
	}
	conn := tls.Client(socket, config)
	if err := conn.HandshakeContext(ctx); err != nil {
		_ = socket.Close()
		return nil, d.explainHandshake(ctx, err)
	}
	state := conn.ConnectionState()
	d.passed("tls", fmt.Sprintf("%s, certificate of %s", tls.VersionName(state.Version), state.PeerCertificates[0].Subject))
	return conn, nil
}

func (d *dialer) verify(config *tls.Config, chain []*x509.Certificate) error {
	leaf, options := chain[0], x509.VerifyOptions{Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
	for _, issuer := range chain[1:] {
		options.Intermediates.AddCert(issuer)
	}
	if _, err := leaf.Verify(options); errors.As(err, new(x509.UnknownAuthorityError)) {
		return tlsFailure(d.address, fmt.Sprintf("its certificate is signed by an unknown authority, %q; add that to the truststore (ssl.truststore.location)", leaf.Issuer))
	} else if err != nil {
		return tlsFailure(d.address, "its certificate is not valid: "+err.Error())
	}

	named := *leaf
	if len(named.DNSNames) == 0 && net.ParseIP(leaf.Subject.CommonName) == nil { // as in Java
		named.DNSNames = []string{leaf.Subject.CommonName}
	}
	if d.config.SkipHostnameCheck || named.VerifyHostname(config.ServerName) == nil {
		return nil
	}
	return tlsFailure(d.address, fmt.Sprintf("its certificate is for the host names %v and addresses %v, not for %s; connect by one of those, "+
		"or set ssl.endpoint.identification.algorithm to nothing", named.DNSNames, named.IPAddresses, config.ServerName))
}

func (d *dialer) explainHandshake(ctx context.Context, err error) error {
	switch {
	case errors.As(err, new(*settledError)):
		return err
	case errors.As(err, new(tls.RecordHeaderError)):
		return d.notKafka()
	case refusedByPeer(err):
		return d.explainAlert(err)
	case strings.HasPrefix(err.Error(), "tls: "):
		return tlsFailure(d.address, err.Error())
	}
	// A plaintext broker hangs up on a handshake, and so does a proxy whose broker is still starting.
	plain := *d.config
	plain.TLS, plain.SASL = nil, nil
	if conn, probeErr := dial(ctx, &plain, d.address); probeErr == nil {
		conn.Close()
		return tlsFailure(d.address, "that port speaks plaintext; use security.protocol PLAINTEXT or SASL_PLAINTEXT, or the TLS port")
	}
	return &connectionError{d.address, fmt.Errorf("the TLS handshake broke off: %w", err)}
}

func refusedByPeer(err error) bool {
	alert, ok := errors.AsType[*net.OpError](err)
	return ok && alert.Op == "remote error"
}

func (d *dialer) explainAlert(err error) error {
	alert, _ := errors.AsType[*net.OpError](err)
	switch text := alert.Err.Error(); {
	case !strings.Contains(text, "certificate"):
		return tlsFailure(d.address, "it answers "+text+"; it may need another TLS version or cipher suite, or a client certificate")
	case len(d.config.TLS.Certificates) == 0:
		return tlsFailure(d.address, "it requires a client certificate; set ssl.keystore.location")
	default:
		return tlsFailure(d.address, "it does not accept the client certificate ("+text+"); that must be signed by an authority in its truststore")
	}
}
