package keystore

import (
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// addPEM does not need line breaks, which a properties file's continuations take out.
func (s *Store) addPEM(data []byte, passwords Passwords) error {
	blocks := regexp.MustCompile(`(?s)-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END `).FindAllSubmatch(data, -1)
	if len(blocks) == 0 {
		return errors.New("the PEM text has no END line; a space after a line's last backslash cuts it short")
	}
	for _, block := range blocks {
		kind, body := string(block[1]), string(block[2])
		if kind != "CERTIFICATE" && (passwords.CertificatesOnly || !strings.HasSuffix(kind, "PRIVATE KEY")) {
			continue
		}
		if strings.Contains(body, "Proc-Type") {
			return errors.New("the key is encrypted in OpenSSL's old way; convert it with openssl pkcs8 -topk8")
		}
		lines := strings.Fields(strings.ReplaceAll(body, `\n`, ""))
		der, err := base64.StdEncoding.DecodeString(strings.Join(lines, ""))
		if err == nil {
			err = s.addBlock(kind, der, passwords.Key)
		}
		if err != nil {
			return fmt.Errorf("its %s: %w", kind, err)
		}
	}
	return nil
}

func (s *Store) addBlock(kind string, der []byte, password string) error {
	switch kind {
	case "CERTIFICATE":
		return s.addDER(der)
	case "RSA PRIVATE KEY":
		return s.addKey(x509.ParsePKCS1PrivateKey(der))
	case "EC PRIVATE KEY":
		return s.addKey(x509.ParseECPrivateKey(der))
	case "ENCRYPTED PRIVATE KEY":
		if err := s.addKey(decryptKey(der, password)); err != nil {
			return fmt.Errorf("ssl.key.password does not open it: %w", err)
		}
		return nil
	default:
		return s.addKey(x509.ParsePKCS8PrivateKey(der))
	}
}
