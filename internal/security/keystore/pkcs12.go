package keystore

import (
	"crypto"
	"crypto/ed25519"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"slices"

	"software.sslmate.com/src/go-pkcs12"
)

// addPKCS12 lets the library read the two common shapes: only trusted certificates, or one key with its chain.
func (s *Store) addPKCS12(data []byte, passwords Passwords) error {
	certificates, err := pkcs12.DecodeTrustStore(data, passwords.Store)
	if errors.Is(err, pkcs12.ErrIncorrectPassword) {
		return errors.New("the password is wrong or missing")
	}
	if err == nil {
		s.Certificates = append(s.Certificates, certificates...)
		return nil
	}
	key, certificates, err := decodeChain(data, passwords.Store)
	if err != nil {
		return s.addPKCS12InParts(data, passwords)
	}
	s.Certificates = append(s.Certificates, certificates...)
	if !passwords.CertificatesOnly {
		s.Keys = append(s.Keys, key)
	}
	return nil
}

func decodeChain(data []byte, password string) (crypto.PrivateKey, []*x509.Certificate, error) {
	key, first, rest, err := pkcs12.DecodeChain(data, password)
	return key, append(rest, first), err
}

// addPKCS12InParts reads the other shapes that Java reads: several keys or none, a key with a password of its own, no
// MAC. The library has the ciphers, but only for a store of one key and one password. So each encrypted part is
// handed to it in such a store.
func (s *Store) addPKCS12InParts(data []byte, passwords Passwords) error {
	safes, err := parseSafes(data)
	if err != nil {
		return fmt.Errorf("it is damaged, or is not PKCS#12: %w", err)
	}
	var keys []bag
	for _, safe := range safes {
		bags, err := safe.plainBags()
		if err != nil {
			return fmt.Errorf("it is damaged: %w", err)
		}
		others := slices.DeleteFunc(slices.Clone(bags), bag.isKey)
		keys = append(keys, slices.DeleteFunc(bags, func(b bag) bool { return !b.isKey() })...)
		switch {
		case safe.isEncrypted():
			err = s.addCertificatesOf(safe, passwords.Store)
		case slices.ContainsFunc(others, bag.isCertificate):
			err = s.addCertificatesOf(plainSafe(others...), passwords.Store)
		}
		if err != nil {
			return err
		}
	}
	if passwords.CertificatesOnly {
		return nil
	}
	for _, key := range keys {
		if err := s.addKeyBag(key, passwords); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) addCertificatesOf(certificates safe, password string) error {
	// The library wants a key beside them, and any will do.
	filler, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		return err
	}
	store := seal(password, certificates, plainSafe(bag{Type: bagType(keyBag), Value: explicit(filler)}))
	_, found, err := decodeChain(store, password)
	if err != nil {
		return err
	}
	s.Certificates = append(s.Certificates, found...)
	return nil
}

func (s *Store) addKeyBag(key bag, passwords Passwords) error {
	if len(s.Certificates) == 0 {
		return errNoCertificate
	}
	// The library wants a certificate beside it, and any will do.
	filler := bag{Type: bagType(certificateBag), Value: explicit(marshal(struct {
		Type asn1.ObjectIdentifier
		DER  []byte `asn1:"tag:0,explicit"`
	}{Type: asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 9, 22, 1}, DER: s.Certificates[0].Raw}))}

	// keytool ignores -keypass for PKCS#12, so people's ssl.key.password is often one that opens nothing.
	var err error
	for _, password := range []string{passwords.Key, passwords.Store} {
		var opened crypto.PrivateKey
		opened, _, err = decodeChain(seal(password, plainSafe(key, filler)), password)
		if err == nil {
			s.Keys = append(s.Keys, opened)
			return nil
		}
	}
	return fmt.Errorf("neither ssl.key.password nor the store's password opens a key: %w", err)
}
