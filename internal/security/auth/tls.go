// Package auth turns Java's and librdkafka's security properties into TLS settings and SASL mechanisms.
package auth

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/security/keystore"
	"github.com/kgo-cli/kgo/internal/textfile"
)

const (
	maxStoreMiB = 16
	noClasses   = "Java classes cannot be loaded"
)

// TLS reads the ssl keys. Its failures are kept in r.
func TLS(r *props.Reader) *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	verify := true
	r.Bool("enable.ssl.certificate.verification", &verify)
	config.InsecureSkipVerify = !verify
	readVersions(r, config)
	readCipherSuites(r, config)
	for _, key := range []string{"ssl.engine.factory.class", "ssl.provider", "security.providers"} {
		r.Only(key, noClasses, "SunJSSE")
	}
	r.Only("ssl.crl.location", "revocation lists are not supported")

	trusted := load(r, keystore.Passwords{Store: r.Get("ssl.truststore.password"), CertificatesOnly: true},
		[]string{"ssl.truststore.location", "ssl.ca.location"}, []string{"ssl.truststore.certificates", "ssl.ca.pem"})
	if len(trusted.Certificates) > 0 {
		config.RootCAs = x509.NewCertPool()
	}
	for _, certificate := range trusted.Certificates {
		config.RootCAs.AddCert(certificate)
	}

	own := load(r, keystore.Passwords{Store: r.Get("ssl.keystore.password"), Key: r.Get("ssl.key.password")},
		[]string{"ssl.keystore.location", "ssl.certificate.location", "ssl.key.location"},
		[]string{"ssl.keystore.certificate.chain", "ssl.keystore.key", "ssl.certificate.pem", "ssl.key.pem"})
	identities, err := own.Identities()
	if err != nil {
		r.Fail("ssl.keystore", err)
	}
	config.Certificates = identities
	return config
}

func load(r *props.Reader, passwords keystore.Passwords, fileKeys, textKeys []string) (store keystore.Store) {
	for _, key := range slices.Concat(fileKeys, textKeys) {
		value := r.Get(key)
		before := len(store.Certificates) + len(store.Keys)
		var err error
		switch {
		case value == "" || key == "ssl.ca.location" && value == "probe":
			continue
		case slices.Contains(textKeys, key):
			err = store.Add([]byte(value), passwords)
		case strings.Contains(value, "-----BEGIN"):
			err = errors.New("it must name a file, but holds PEM text")
		default:
			err = addPath(&store, value, passwords)
		}
		if err == nil && len(store.Certificates)+len(store.Keys) == before {
			err = errors.New("it holds no certificate or key")
		}
		if err != nil {
			r.Fail(key, err)
		}
	}
	return store
}

// addPath also takes a folder of authorities, as librdkafka does. Such a folder may hold other files too.
func addPath(store *keystore.Store, path string, passwords keystore.Passwords) error {
	entries, err := os.ReadDir(path)
	if err != nil {
		return addFile(store, path, passwords)
	}
	for _, entry := range entries {
		_ = addFile(store, filepath.Join(path, entry.Name()), passwords)
	}
	return nil
}

func addFile(store *keystore.Store, path string, passwords keystore.Passwords) error {
	add := func(data []byte) (*keystore.Store, error) { return store, store.Add(data, passwords) }
	_, err := textfile.Parse(path, maxStoreMiB, add)
	return err
}

func readVersions(r *props.Reader, config *tls.Config) {
	if enabled := r.List("ssl.enabled.protocols"); len(enabled) > 0 {
		has12 := slices.Contains(enabled, "TLSv1.2")
		has13 := slices.Contains(enabled, "TLSv1.3")
		switch {
		case !has12 && !has13:
			r.Reject("ssl.enabled.protocols", "only TLSv1.2 and TLSv1.3 are supported")
		case !has12:
			config.MinVersion = tls.VersionTLS13
		case !has13:
			config.MaxVersion = tls.VersionTLS12
		}
	}
	if r.Get("ssl.protocol") == "TLSv1.2" {
		config.MaxVersion = cmp.Or(config.MaxVersion, tls.VersionTLS12)
	}
}

func readCipherSuites(r *props.Reader, config *tls.Config) {
	names := r.List("ssl.cipher.suites")
	allows13 := false
	for _, suite := range tls.CipherSuites() {
		if slices.Contains(names, suite.Name) {
			config.CipherSuites = append(config.CipherSuites, suite.ID)
			allows13 = allows13 || slices.Contains(suite.SupportedVersions, tls.VersionTLS13)
		}
	}
	if len(names) > 0 && config.CipherSuites == nil {
		r.Fail("ssl.cipher.suites", fmt.Errorf("none of %s is supported", strings.Join(names, ", ")))
	} else if len(names) > 0 && !allows13 {
		config.MaxVersion = tls.VersionTLS12
	}
}
