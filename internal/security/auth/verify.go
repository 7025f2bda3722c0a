package auth

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"strings"
)

// HostnameCheckKey is the property that turns the check of a server's name off when it is set to nothing.
const HostnameCheckKey = "ssl.endpoint.identification.algorithm"

// The reasons for which [VerifyAsJava] refuses a server.
var (
	ErrUnknownAuthority   = errors.New("its certificate is signed by an unknown authority")
	ErrInvalidCertificate = errors.New("its certificate is not valid")
	ErrOtherHost          = errors.New("its certificate is for the host names")
)

// SkipsHostnameCheck reports whether the properties accept a trusted certificate for any name.
func SkipsHostnameCheck(properties map[string]string) bool {
	value, mentioned := properties[HostnameCheckKey]
	value = strings.TrimSpace(value)
	return mentioned && (value == "" || strings.EqualFold(value, "none"))
}

// VerifyAsJava replaces Go's check of the server at host, which can neither leave the name out nor fall back to the
// certificate's CN. A config that verifies nothing is left so.
func VerifyAsJava(config *tls.Config, host string, anyName bool) {
	if config.InsecureSkipVerify {
		return
	}
	callers := config.VerifyConnection
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		err := verifyChain(state.PeerCertificates, config.RootCAs)
		if err == nil && !anyName {
			name := state.ServerName
			if name == "" { // An address is not sent as a server name.
				name = host
			}
			err = verifyName(*state.PeerCertificates[0], name)
		}
		if err != nil || callers == nil {
			return err
		}
		return callers(state)
	}
}

func verifyChain(chain []*x509.Certificate, roots *x509.CertPool) error {
	options := x509.VerifyOptions{Roots: roots, Intermediates: x509.NewCertPool()}
	for _, issuer := range chain[1:] {
		options.Intermediates.AddCert(issuer)
	}
	_, err := chain[0].Verify(options)
	switch {
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return fmt.Errorf("%w, %q", ErrUnknownAuthority, chain[0].Issuer)
	case err != nil:
		return fmt.Errorf("%w: %w", ErrInvalidCertificate, err)
	default:
		return nil
	}
}

func verifyName(leaf x509.Certificate, host string) error {
	if len(leaf.DNSNames) == 0 && net.ParseIP(leaf.Subject.CommonName) == nil {
		leaf.DNSNames = []string{leaf.Subject.CommonName}
	}
	if leaf.VerifyHostname(host) == nil {
		return nil
	}
	return fmt.Errorf("%w %v and addresses %v, not for %s; connect by one of those, or set %s to nothing",
		ErrOtherHost, leaf.DNSNames, leaf.IPAddresses, host, HostnameCheckKey)
}
