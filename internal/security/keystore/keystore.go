// Package keystore reads certificates and keys from JKS, PKCS#12 and PEM. A store's format is told by its content,
// since keytool writes PKCS#12 into files named .jks.
package keystore

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"

	jks "github.com/pavlo-v-chernykh/keystore-go/v4"
)

var errNoCertificate = errors.New("there is no certificate for the private key")

// Store is what a key store or truststore holds.
type Store struct {
	Certificates []*x509.Certificate
	Keys         []crypto.PrivateKey
}

// Passwords open a store. That of its keys falls back to the Store's.
type Passwords struct {
	Store, Key string
	// CertificatesOnly leaves keys unopened where the format allows.
	CertificatesOnly bool
}

// Add reads more into the store.
func (s *Store) Add(data []byte, passwords Passwords) error {
	passwords.Key = cmp.Or(passwords.Key, passwords.Store)
	switch {
	case bytes.HasPrefix(data, []byte("\xfe\xed\xfe\xed")):
		return s.addJKS(data, passwords)
	case bytes.HasPrefix(data, []byte("\xce\xce\xce\xce")):
		return errors.New("it is a JCEKS store; convert it to PKCS#12 with keytool -importkeystore")
	case bytes.Contains(data, []byte("-----BEGIN ")):
		return s.addPEM(data, passwords)
	case isCertificate(data):
		return s.addDER(data)
	case bytes.HasPrefix(data, []byte{0x30}):
		return s.addPKCS12(data, passwords)
	default:
		return errors.New("it is not JKS, PKCS#12 or PEM")
	}
}

func isCertificate(der []byte) bool {
	_, err := x509.ParseCertificate(der)
	return err == nil
}

func (s *Store) addDER(der []byte) error {
	certificate, err := x509.ParseCertificate(der)
	if err == nil {
		s.Certificates = append(s.Certificates, certificate)
	}
	return err
}

func (s *Store) addJKS(data []byte, passwords Passwords) error {
	store := jks.New(jks.WithOrderedAliases())
	// The password only signs the entries, and like Java, kgo reads them without one.
	err := store.Load(bytes.NewReader(data), []byte(passwords.Store))
	if err != nil && (passwords.Store != "" || len(store.Aliases()) == 0) {
		return fmt.Errorf("the password is wrong, or the file is damaged: %w", err)
	}
	for _, alias := range store.Aliases() {
		chain, _ := store.GetPrivateKeyEntryCertificateChain(alias)
		if trusted, err := store.GetTrustedCertificateEntry(alias); err == nil {
			chain = []jks.Certificate{trusted.Certificate}
		} else if !passwords.CertificatesOnly {
			entry, err := store.GetPrivateKeyEntry(alias, []byte(passwords.Key))
			if err != nil {
				return fmt.Errorf("the password of the key %q is wrong: ssl.key.password, or else the store's", alias)
			}
			if err := s.addKey(x509.ParsePKCS8PrivateKey(entry.PrivateKey)); err != nil {
				return err
			}
		}
		for _, certificate := range chain {
			// A bundle of public authorities has some that Go no longer reads.
			if err := s.addDER(certificate.Content); err != nil && !passwords.CertificatesOnly {
				return err
			}
		}
	}
	return nil
}

func (s *Store) addKey(key crypto.PrivateKey, err error) error {
	if err == nil {
		s.Keys = append(s.Keys, key)
	}
	return err
}

// Identities pairs each key with its certificate, followed by the issuers that the store has.
func (s *Store) Identities() (identities []tls.Certificate, err error) {
	for _, key := range s.Keys {
		signer, _ := key.(crypto.Signer)
		at := slices.IndexFunc(s.Certificates, func(c *x509.Certificate) bool {
			public, ok := c.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
			return ok && signer != nil && public.Equal(signer.Public())
		})
		if at < 0 {
			return nil, errNoCertificate
		}
		identity := tls.Certificate{PrivateKey: key, Leaf: s.Certificates[at]}
		for at >= 0 && len(identity.Certificate) < len(s.Certificates) {
			issued := s.Certificates[at]
			identity.Certificate = append(identity.Certificate, issued.Raw)
			at = slices.IndexFunc(s.Certificates, func(c *x509.Certificate) bool {
				return !c.Equal(issued) && bytes.Equal(c.RawSubject, issued.RawIssuer)
			})
		}
		identities = append(identities, identity)
	}
	return identities, nil
}
