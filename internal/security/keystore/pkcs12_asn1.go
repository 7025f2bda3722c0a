package keystore

import (
	"crypto/hmac"
	"crypto/sha1"
	"crypto/x509/pkix"
	"encoding/asn1"
)

// pfx is a whole PKCS#12 file (RFC 7292). Its content is a list of safes.
type pfx struct {
	Version int
	Content safe
	MAC     asn1.RawValue `asn1:"optional"`
}

// safe holds a list of bags, in the clear or encrypted as a whole.
type safe struct {
	Type    asn1.ObjectIdentifier
	Content asn1.RawValue `asn1:"tag:0,explicit"`
}

// bag holds one key or certificate. Its attributes, such as the alias, are dropped.
type bag struct {
	Type  asn1.ObjectIdentifier
	Value asn1.RawValue `asn1:"tag:0,explicit"`
}

// The last numbers of the types of bags.
const keyBag, encryptedKeyBag, certificateBag = 1, 2, 3

func bagType(last int) asn1.ObjectIdentifier {
	return asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 12, 10, 1, last}
}

func (b bag) isKey() bool {
	return b.Type.Equal(bagType(keyBag)) || b.Type.Equal(bagType(encryptedKeyBag))
}

func (b bag) isCertificate() bool { return b.Type.Equal(bagType(certificateBag)) }

func plainSafeType() asn1.ObjectIdentifier { return asn1.ObjectIdentifier{1, 2, 840, 113549, 1, 7, 1} }

func (s safe) isEncrypted() bool { return !s.Type.Equal(plainSafeType()) }

// plainBags is empty for an encrypted safe.
func (s safe) plainBags() ([]bag, error) {
	if s.isEncrypted() {
		return nil, nil
	}
	return listIn[bag](s)
}

func parseSafes(data []byte) ([]safe, error) {
	var file pfx
	if _, err := asn1.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	return listIn[safe](file.Content)
}

func listIn[T safe | bag](s safe) (list []T, err error) {
	var der []byte
	if _, err := asn1.Unmarshal(s.Content.Bytes, &der); err != nil {
		return nil, err
	}
	_, err = asn1.Unmarshal(der, &list)
	return list, err
}

func plainSafe(bags ...bag) safe { return wrap(marshal(bags)) }

func wrap(der []byte) safe { return safe{Type: plainSafeType(), Content: explicit(marshal(der))} }

// seal makes a store of the safes. It never leaves memory, so its MAC is the cheapest that the library takes.
func seal(password string, safes ...safe) []byte {
	type digest struct {
		Algorithm pkix.AlgorithmIdentifier
		Sum       []byte
	}
	type mac struct {
		Digest digest
		Salt   []byte
	}
	content := marshal(safes)
	salt := []byte{0}
	sum := hmac.New(sha1.New, derive(forMAC, sha1.Size, salt, password, 1))
	sum.Write(content)
	algorithm := pkix.AlgorithmIdentifier{Algorithm: asn1.ObjectIdentifier{1, 3, 14, 3, 2, 26}} // SHA-1
	signature := marshal(mac{Digest: digest{Algorithm: algorithm, Sum: sum.Sum(nil)}, Salt: salt})
	return marshal(pfx{Version: 3, Content: wrap(content), MAC: asn1.RawValue{FullBytes: signature}})
}

func explicit(der []byte) asn1.RawValue {
	return asn1.RawValue{Class: asn1.ClassContextSpecific, IsCompound: true, Bytes: der}
}

// marshal returns nothing for a damaged part, which the library then refuses.
func marshal(value any) []byte {
	der, _ := asn1.Marshal(value)
	return der
}
