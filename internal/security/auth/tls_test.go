package auth_test

import (
	"crypto/tls"
	"crypto/x509"
	"net"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kgo-cli/kgo/internal/testkit/certtest"
)

func TestEachOutcomeOfTLS(t *testing.T) {
	authority := certtest.Authority(t, "ca")
	server := authority.Issue(t, "broker", net.IPv4(127, 0, 0, 1))
	requiring := server.Server()
	requiring.ClientAuth = tls.RequireAndVerifyClientCert
	requiring.ClientCAs = x509.NewCertPool()
	requiring.ClientCAs.AddCert(authority.Certificate)
	secured := broker(t, kfake.TLS(server.Server()))
	mutual := broker(t, kfake.TLS(requiring))
	onlyCN := broker(t, kfake.TLS(authority.Issue(t, "localhost").Server()))

	const anyName = "ssl.endpoint.identification.algorithm=\n"
	truststore := saved(t, authority.CertificatePEM())
	trust := "ssl.truststore.location=" + truststore + "\n"
	user := authority.Issue(t, "user")
	keystore := "ssl.keystore.location=" + saved(t, user.KeyPEM(t)+user.CertificatePEM())
	for _, c := range []struct{ address, properties, variable, want string }{
		{address: secured, properties: trust},
		{address: secured, properties: trust + "ssl.enabled.protocols=TLSv1.2"},
		{address: secured, properties: "ssl.ca.location=" + filepath.Dir(truststore)},
		{address: secured, properties: "enable.ssl.certificate.verification=false"},
		{address: secured, variable: "KAFKA_OPTS=-Djavax.net.ssl.trustStore=" + truststore},
		{address: secured, properties: anyName, want: `unknown authority, "CN=ca"; add that to the truststore`},
		{address: onlyCN, properties: trust, want: "host names [localhost] and addresses [], not for 127.0.0.1"},
		{address: onlyCN, properties: trust + anyName},
		{address: strings.Replace(onlyCN, "127.0.0.1", "localhost", 1), properties: trust},
		{address: mutual, properties: trust + keystore},
		{address: mutual, properties: trust, want: "requires a client certificate"},
	} {
		expect(t, c.properties, connect(t, c.address, "security.protocol=SSL\n"+c.properties, c.variable), c.want)
	}
}
