package auth

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
)

// Kafka stores credentials with 4,096 to 16,384 iterations. Fewer would make the password cheap to guess for whoever
// poses as a broker, and millions would stall the client.
const leastIterations, mostIterations = 4096, 1_000_000

// scram is RFC 5802 as Kafka speaks it. kafka-go's SCRAM and the library under it cannot send the extension that marks
// a delegation token, and kafka-go's normalizes passwords, which Kafka does not.
type scram struct {
	name, user, password string
	isToken              bool
}

func (m *scram) Name() string { return m.name }

func (m *scram) Start(context.Context) (sasl.StateMachine, []byte, error) {
	exchange := &scramExchange{scram: m, nonce: rand.Text()}
	user := strings.NewReplacer("=", "=3D", ",", "=2C").Replace(m.user)
	exchange.clientFirst = "n=" + user + ",r=" + exchange.nonce
	if m.isToken {
		exchange.clientFirst += ",tokenauth=true"
	}
	return exchange, []byte("n,," + exchange.clientFirst), nil
}

func (m *scram) newHash() hash.Hash {
	if m.name == "SCRAM-SHA-512" {
		return sha512.New()
	}
	return sha256.New()
}

func (m *scram) sign(key []byte, text string) []byte {
	mac := hmac.New(m.newHash, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

type scramExchange struct {
	*scram
	nonce, clientFirst string
	serverSignature    []byte // what the broker must send last; nil until the client has sent its proof
}

func (e *scramExchange) Next(_ context.Context, challenge []byte) (done bool, answer []byte, err error) {
	if e.serverSignature == nil {
		answer, err = e.clientFinal(string(challenge))
		return false, answer, err
	}
	signature, err := base64.StdEncoding.DecodeString(scramField(string(challenge), "v"))
	if err != nil || !hmac.Equal(signature, e.serverSignature) {
		return false, nil, errors.New("the broker has not proved that it knows the password")
	}
	return true, nil, nil
}

func (e *scramExchange) clientFinal(serverFirst string) ([]byte, error) {
	nonce := scramField(serverFirst, "r")
	salt, saltErr := base64.StdEncoding.DecodeString(scramField(serverFirst, "s"))
	iterations, countErr := strconv.Atoi(scramField(serverFirst, "i"))
	if saltErr != nil || countErr != nil || !strings.HasPrefix(nonce, e.nonce) {
		return nil, errors.New("the broker's challenge is not valid SCRAM")
	}
	if iterations < leastIterations || iterations > mostIterations {
		return nil, fmt.Errorf("the broker asks for %d iterations, not %d to %d",
			iterations, leastIterations, mostIterations)
	}
	salted, err := pbkdf2.Key(e.newHash, e.password, salt, iterations, e.newHash().Size())
	if err != nil {
		return nil, err
	}

	final := "c=biws,r=" + nonce // biws is the header "n,," in Base64.
	transcript := e.clientFirst + "," + serverFirst + "," + final
	e.serverSignature = e.sign(e.sign(salted, "Server Key"), transcript)

	clientKey := e.sign(salted, "Client Key")
	storedKey := e.newHash()
	storedKey.Write(clientKey)
	proof := e.sign(storedKey.Sum(nil), transcript)
	subtle.XORBytes(proof, proof, clientKey)
	return []byte(final + ",p=" + base64.StdEncoding.EncodeToString(proof)), nil
}

func scramField(message, name string) string {
	for field := range strings.SplitSeq(message, ",") {
		if value, ok := strings.CutPrefix(field, name+"="); ok {
			return value
		}
	}
	return ""
}
