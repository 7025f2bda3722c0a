package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/security/jaas"
)

// JAASKey is the property that holds a login.
const JAASKey = "sasl.jaas.config"

// ErrUnavailable marks a failure to get credentials that may pass, so that the client tries again.
var ErrUnavailable = errors.New("not available")

// SASL reads the sasl keys. Its failures are kept in r.
func SASL(r *props.Reader) sasl.Mechanism {
	var login jaas.Login
	var err error
	if r.Has(JAASKey) {
		login, err = jaas.ParseInline(r.Get(JAASKey))
	}
	if err != nil {
		r.Fail(JAASKey, err)
		return nil
	}
	name := mechanismName(r)
	handlers := r.Get("sasl.login.callback.handler.class") + r.Get("sasl.client.callback.handler.class")
	if name == "AWS_MSK_IAM" || name == "OAUTHBEARER" && strings.Contains(handlers, "IAMOAuthBearer") {
		return IAM{Mechanism: name, Options: login.Options}
	}
	refuseClasses(r)

	var mechanism sasl.Mechanism
	switch name {
	case "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512":
		mechanism, err = byPassword(name, r, login.Options)
	case "OAUTHBEARER":
		mechanism, err = oauth(r, login.Options)
	case "", "GSSAPI":
		mechanism, err = kerberos(r, login)
	default:
		err = fmt.Errorf("%s is not PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER, GSSAPI or AWS_MSK_IAM", name)
	}
	if err != nil {
		r.Fail("sasl.mechanism", err)
	}
	return mechanism
}

// mechanismName takes Java's key or librdkafka's.
func mechanismName(r *props.Reader) string {
	return strings.ToUpper(cmp.Or(r.Get("sasl.mechanism"), r.Get("sasl.mechanisms")))
}

// refuseClasses allows only the OAuth handlers of Kafka and Strimzi, whose work this package does.
func refuseClasses(r *props.Reader) {
	const handlerKey = "sasl.login.callback.handler.class"
	r.Only("sasl.login.class", noClasses)
	r.Only("sasl.client.callback.handler.class", noClasses)
	handler := r.Get(handlerKey)
	isKafkas := strings.HasSuffix(handler, ".OAuthBearerLoginCallbackHandler")
	isStrimzis := strings.HasSuffix(handler, ".JaasClientOauthLoginCallbackHandler")
	if !isKafkas && !isStrimzis {
		r.Only(handlerKey, noClasses)
	}
}

func byPassword(name string, r *props.Reader, options map[string]string) (sasl.Mechanism, error) {
	user := cmp.Or(options["username"], r.Get("sasl.username"))
	password := cmp.Or(options["password"], r.Get("sasl.password"))
	isToken := strings.EqualFold(options["tokenauth"], "true")
	switch {
	case user == "" || password == "":
		return nil, fmt.Errorf("%s needs a username and a password: in %s, in a JAAS file that KAFKA_OPTS names, "+
			"or as sasl.username and sasl.password", name, JAASKey)
	case name == "PLAIN" && isToken:
		return nil, errors.New("a delegation token (tokenauth) needs SCRAM-SHA-256 or SCRAM-SHA-512, not PLAIN")
	case name == "PLAIN":
		return plain.Mechanism{Username: user, Password: password}, nil
	default:
		return &scram{name: name, user: user, password: password, isToken: isToken}, nil
	}
}

// Steps is a sasl.StateMachine.
type Steps func(challenge []byte) (done bool, answer []byte, err error)

// Next implements sasl.StateMachine.
func (s Steps) Next(_ context.Context, challenge []byte) (bool, []byte, error) { return s(challenge) }

// Hinter is a sasl.StateMachine that knows what to check when a broker refuses it.
type Hinter interface{ RefusalHint() string }

// IAM stands in for Amazon's mechanisms until package mskiam replaces it, so that other programs need not link
// Amazon's SDK.
type IAM struct {
	Mechanism string
	Options   map[string]string
}

// Name implements sasl.Mechanism.
func (m IAM) Name() string { return m.Mechanism }

// Start always fails.
func (IAM) Start(context.Context) (sasl.StateMachine, []byte, error) {
	return nil, nil, errors.New("for MSK IAM, a Go program must call mskiam.Enable on its client.Config")
}
