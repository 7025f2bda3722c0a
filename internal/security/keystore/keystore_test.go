//go:debug x509negativeserial=1

package keystore_test

import (
	"crypto/x509"
	"encoding/asn1"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/kgo-cli/kgo/internal/security/keystore"
	"github.com/kgo-cli/kgo/internal/testkit/certtest"
)

func sample(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// chains describes a store's identities as "leaf<issuer other", or else is its error.
func chains(data []byte, passwords keystore.Passwords) string {
	var store keystore.Store
	if err := store.Add(data, passwords); err != nil {
		return err.Error()
	}
	identities, err := store.Identities()
	if err != nil {
		return err.Error()
	}
	var described []string
	for _, identity := range identities {
		names := []string{identity.Leaf.Subject.CommonName}
		for _, der := range identity.Certificate[1:] {
			issuer, _ := x509.ParseCertificate(der)
			names = append(names, issuer.Subject.CommonName)
		}
		described = append(described, strings.Join(names, "<"))
	}
	return strings.Join(described, " ")
}

func TestStoresOfJavaAndOpenSSL(t *testing.T) {
	for _, c := range []struct{ file, store, key, want string }{
		{file: "two-keys.p12", store: "storepass", want: "a b"},
		{file: "two-keys.p12", store: "storepass", key: "unused", want: "a b"},
		{file: "two-keys-java8.p12", store: "storepass", want: "a b"},
		{file: "key-password.p12", store: "storepass", key: "keypass", want: "a"},
		{file: "key-password.jks", store: "storepass", key: "keypass", want: "a"},
		{file: "negative.p12", store: "storepass", want: "negative"},
		{file: "rc2.p12", store: "storepass", want: "a"},
		{file: "unprotected.p12", store: "changeit", want: "a"},
		{file: "3des.pem", key: "keypass", want: "a"},
		{file: "aes.pem", store: "keypass", want: "a"},
		{file: "scrypt.pem", key: "keypass", want: "a"},
	} {
		if got := chains(sample(t, c.file), keystore.Passwords{Store: c.store, Key: c.key}); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestAWrongPasswordIsNamed(t *testing.T) {
	for _, c := range []struct{ file, store, key, want string }{
		{file: "two-keys.p12", store: "hunter2", want: "the password is wrong or missing"},
		{file: "two-keys.p12", want: "the password is wrong or missing"},
		{file: "key-password.jks", store: "hunter2", want: "the password is wrong"},
		{file: "key-password.p12", store: "storepass", want: "ssl.key.password"},
		{file: "key-password.jks", store: "storepass", key: "hunter2", want: "ssl.key.password"},
		{file: "3des.pem", key: "hunter2", want: "ssl.key.password"},
		{file: "aes.pem", want: "ssl.key.password"},
	} {
		got := chains(sample(t, c.file), keystore.Passwords{Store: c.store, Key: c.key})
		if !strings.Contains(got, c.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestATruststoreNeedsNoKeyPassword(t *testing.T) {
	for file, password := range map[string]string{
		"key-password.p12": "storepass", "key-password.jks": "", "no-key.p12": "storepass", "aes.pem": "",
	} {
		var store keystore.Store
		err := store.Add(sample(t, file), keystore.Passwords{Store: password, CertificatesOnly: true})
		if err != nil || len(store.Certificates) != 1 || len(store.Keys) != 0 {
			t.Errorf("%s: %+v, %v", file, store, err)
		}
	}
}

func TestANegativeSerialNumberIsKeptAsSigned(t *testing.T) {
	var store keystore.Store
	if err := store.Add(sample(t, "negative.p12"), keystore.Passwords{Store: "storepass"}); err != nil {
		t.Fatal(err)
	}
	certificate := store.Certificates[0]
	if err := certificate.CheckSignatureFrom(certificate); err != nil || certificate.SerialNumber.Int64() != -5 {
		t.Error(certificate.SerialNumber, err)
	}
}

func TestEachGenerationOfPKCS12(t *testing.T) {
	root := certtest.Authority(t, "root")
	middle := root.Issue(t, "middle")
	leaf := middle.Issue(t, "leaf")
	issuers := []*x509.Certificate{root.Certificate, middle.Certificate}
	encoders := []*pkcs12.Encoder{pkcs12.LegacyRC2, pkcs12.LegacyDES, pkcs12.Modern2023, pkcs12.Modern2026}
	for i, encoder := range encoders {
		for _, password := range []string{"", "sécret", strings.Repeat("long", 40)} {
			data, err := encoder.WithIterations(3).Encode(leaf.Key, leaf.Certificate, issuers, password)
			if got := chains(data, keystore.Passwords{Store: password}); err != nil || got != "leaf<middle<root" {
				t.Errorf("encoder %d with %q: %s, %v", i, password, got, err)
			}
		}
	}
}

func TestPEMAsPeopleBringIt(t *testing.T) {
	root := certtest.Authority(t, "root")
	leaf := root.Issue(t, "leaf")
	all := root.CertificatePEM() + leaf.KeyPEM(t) + leaf.CertificatePEM()
	der, err := x509.MarshalECPrivateKey(leaf.Key)
	if err != nil {
		t.Fatal(err)
	}
	oldKey := &pem.Block{Type: "EC PRIVATE KEY", Bytes: der}
	encryptedKey := &pem.Block{Type: oldKey.Type, Bytes: der, Headers: map[string]string{"Proc-Type": "4,ENCRYPTED"}}
	for _, c := range []struct{ text, want string }{
		{text: "Bag Attributes\n" + all, want: "leaf<root"},
		{text: strings.ReplaceAll(all, "\n", "\r\n"), want: "leaf<root"},
		{text: strings.ReplaceAll(all, "\n", " "), want: "leaf<root"},
		{text: strings.ReplaceAll(all, "\n", `\n`), want: "leaf<root"},
		{text: string(pem.EncodeToMemory(oldKey)) + leaf.CertificatePEM(), want: "leaf"},
		{text: string(pem.EncodeToMemory(encryptedKey)), want: "openssl pkcs8 -topk8"},
		{text: all[:100], want: "no END line"},
		{text: leaf.KeyPEM(t) + root.CertificatePEM(), want: "no certificate for the private key"},
		{text: "\xce\xce\xce\xce", want: "JCEKS"},
		{text: "a=b", want: "not JKS, PKCS#12 or PEM"},
	} {
		if got := chains([]byte(c.text), keystore.Passwords{}); !strings.Contains(got, c.want) {
			t.Errorf("want %q, got %q", c.want, got)
		}
	}
}

func TestAStoreThatIsCutShortIsRefused(t *testing.T) {
	for _, file := range []string{"two-keys.p12", "key-password.jks"} {
		data := sample(t, file)
		for length := 0; length < len(data); length += 37 {
			var store keystore.Store
			if store.Add(data[:length], keystore.Passwords{Store: "storepass", Key: "keypass"}) == nil {
				t.Errorf("%d bytes of %s are accepted", length, file)
			}
		}
	}
}

func TestAnEncryptedKeyThatEndsInsideABlockIsRefused(t *testing.T) {
	block, _ := pem.Decode(sample(t, "aes.pem"))
	var key struct {
		Algorithm asn1.RawValue
		Data      []byte
	}
	if _, err := asn1.Unmarshal(block.Bytes, &key); err != nil {
		t.Fatal(err)
	}
	for range 15 {
		key.Data = key.Data[1:]
		block.Bytes, _ = asn1.Marshal(key)
		got := chains(pem.EncodeToMemory(block), keystore.Passwords{Key: "keypass"})
		if !strings.Contains(got, "damaged") {
			t.Error(got)
		}
	}
}

func FuzzPKCS12(f *testing.F) {
	f.Add(sample(f, "unprotected.p12"))
	f.Add(sample(f, "rc2.p12"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var store keystore.Store
		err := store.Add(append([]byte{0x30}, data[min(1, len(data)):]...), keystore.Passwords{Store: "storepass"})
		_, pairErr := store.Identities()
		if errors.Join(err, pairErr) == nil && slices.Contains(store.Certificates, nil) {
			t.Error("a certificate is missing")
		}
	})
}
