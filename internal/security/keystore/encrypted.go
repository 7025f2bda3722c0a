package keystore

import (
	"bytes"
	"crypto"
	"crypto/cipher"
	"crypto/des"
	"crypto/sha1"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"errors"
	"slices"

	"github.com/youmark/pkcs8"
	"golang.org/x/text/encoding/unicode"
)

// decryptKey reads PKCS#8. The library knows only PBES2, and Kafka's guides use PBE-SHA1-3DES, since Java long lacked that.
func decryptKey(der []byte, password string) (crypto.PrivateKey, error) {
	const sha1And3DES, mostIterations = "1.2.840.113549.1.12.1.3", 10_000_000
	var info struct {
		Algorithm pkix.AlgorithmIdentifier
		Data      []byte
	}
	var parameters struct {
		Salt       []byte
		Iterations int
	}
	if _, err := asn1.Unmarshal(der, &info); err != nil || password == "" {
		return nil, errors.New("it is not set, or the key is damaged")
	} else if info.Algorithm.Algorithm.String() != sha1And3DES {
		return pkcs8.ParsePKCS8PrivateKey(der, []byte(password))
	}
	_, err := asn1.Unmarshal(info.Algorithm.Parameters.FullBytes, &parameters)
	if err != nil || len(parameters.Salt) == 0 || parameters.Iterations > mostIterations || len(info.Data)%des.BlockSize != 0 {
		return nil, errors.New("the key is damaged")
	}

	const forKey, forIV = 1, 2
	secret, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(password + "\x00"))
	block, _ := des.NewTripleDESCipher(derive(forKey, 24, parameters.Salt, secret, parameters.Iterations)) // The size is right.
	cipher.NewCBCDecrypter(block, derive(forIV, des.BlockSize, parameters.Salt, secret, parameters.Iterations)).CryptBlocks(info.Data, info.Data)
	key, err := x509.ParsePKCS8PrivateKey(info.Data) // It passes over the padding.
	if err != nil {
		return nil, errors.New("the password is wrong")
	}
	return key, nil
}

// derive is the key derivation of RFC 7292, appendix B.2, with SHA-1.
func derive(purpose byte, size int, salt, secret []byte, iterations int) (out []byte) {
	stretch := func(data []byte) []byte {
		length := (len(data) + sha1.BlockSize - 1) / sha1.BlockSize * sha1.BlockSize
		return bytes.Repeat(data, length/len(data)+1)[:length]
	}
	for input := slices.Concat(stretch(salt), stretch(secret)); len(out) < size; {
		sum := sha1.Sum(slices.Concat(stretch([]byte{purpose}), input))
		for range iterations - 1 {
			sum = sha1.Sum(sum[:])
		}
		out = append(out, sum[:]...)
		addend := stretch(sum[:])
		for block := range slices.Chunk(input, sha1.BlockSize) {
			carry := 1
			for i := range slices.Backward(block) {
				carry += int(block[i]) + int(addend[i])
				block[i], carry = byte(carry), carry>>8
			}
		}
	}
	return out[:size]
}
