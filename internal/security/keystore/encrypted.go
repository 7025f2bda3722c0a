package keystore

import (
	"bytes"
	"crypto"
	"crypto/aes"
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

var errDamagedKey = errors.New("the key is damaged")

// decryptKey reads PKCS#8. The library knows only PBES2, and Kafka's guides use PBE-SHA1-3DES, since Java long lacked
// PBES2.
func decryptKey(der []byte, password string) (crypto.PrivateKey, error) {
	const sha1And3DES = "1.2.840.113549.1.12.1.3"
	var info struct {
		Algorithm pkix.AlgorithmIdentifier
		Data      []byte
	}
	_, err := asn1.Unmarshal(der, &info)
	switch {
	case err != nil || len(info.Data)%des.BlockSize != 0:
		return nil, errDamagedKey
	case password == "":
		return nil, errors.New("it is not set")
	case info.Algorithm.Algorithm.String() == sha1And3DES:
		return decrypt3DES(info.Algorithm.Parameters.FullBytes, info.Data, password)
	case endsInsideABlock(info.Algorithm.Parameters.FullBytes, info.Data):
		return nil, errDamagedKey
	default:
		return pkcs8.ParsePKCS8PrivateKey(der, []byte(password))
	}
}

// endsInsideABlock finds the PBES2 keys on which the library would panic. A cipher's IV is one block long.
func endsInsideABlock(rawParameters, data []byte) bool {
	var parameters struct {
		Derivation asn1.RawValue
		Cipher     struct {
			Type asn1.ObjectIdentifier
			IV   []byte
		}
	}
	_, err := asn1.Unmarshal(rawParameters, &parameters)
	return err == nil && len(parameters.Cipher.IV) == aes.BlockSize && len(data)%aes.BlockSize != 0
}

func decrypt3DES(rawParameters, data []byte, password string) (crypto.PrivateKey, error) {
	const mostIterations, keySize = 10_000_000, 24
	var parameters struct {
		Salt       []byte
		Iterations int
	}
	_, err := asn1.Unmarshal(rawParameters, &parameters)
	if err != nil || len(parameters.Salt) == 0 || parameters.Iterations > mostIterations {
		return nil, errDamagedKey
	}
	block, err := des.NewTripleDESCipher(derive(forKey, keySize, parameters.Salt, password, parameters.Iterations))
	if err != nil {
		return nil, err
	}
	iv := derive(forIV, des.BlockSize, parameters.Salt, password, parameters.Iterations)
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(data, data)
	key, err := x509.ParsePKCS8PrivateKey(data) // It passes over the padding.
	if err != nil {
		return nil, errors.New("the password is wrong")
	}
	return key, nil
}

// What derive makes bytes for.
const forKey, forIV, forMAC = 1, 2, 3

// derive is the key derivation of RFC 7292, appendix B.2, with SHA-1.
func derive(purpose byte, size int, salt []byte, password string, iterations int) (out []byte) {
	stretch := func(data []byte) []byte {
		length := (len(data) + sha1.BlockSize - 1) / sha1.BlockSize * sha1.BlockSize
		return bytes.Repeat(data, length/len(data)+1)[:length]
	}
	secret, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(password + "\x00"))
	input := slices.Concat(stretch(salt), stretch(secret))
	for len(out) < size {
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
				block[i] = byte(carry)
				carry >>= 8
			}
		}
	}
	return out[:size]
}
