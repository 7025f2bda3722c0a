package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/segmentio/kafka-go/sasl"
	"github.com/segmentio/kafka-go/sasl/plain"
	"github.com/xdg-go/scram"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/security/jaas"
)

// JAASKey is the property that holds a login.
const JAASKey = "sasl.jaas.config"

// SASL reads the sasl keys. Its failures are kept in r.
func SASL(r *props.Reader) sasl.Mechanism {
	var login jaas.Login
	if r.Has(JAASKey) {
		var err error
		if login, err = jaas.ParseInline(r.Get(JAASKey)); err != nil {
			r.Fail(JAASKey, err)
			return nil
		}
	}
	name := strings.ToUpper(cmp.Or(r.Get("sasl.mechanism"), r.Get("sasl.mechanisms")))
	handlers := r.Get("sasl.login.callback.handler.class") + r.Get("sasl.client.callback.handler.class")
	if name == "AWS_MSK_IAM" || name == "OAUTHBEARER" && strings.Contains(handlers, "IAMOAuthBearer") {
		return IAM{name, login.Options}
	}
	const noClasses = "Java classes cannot be loaded"
	r.Only("sasl.login.class", noClasses)
	r.Only("sasl.client.callback.handler.class", noClasses)
	if !strings.HasSuffix(handlers, ".OAuthBearerLoginCallbackHandler") && !strings.HasSuffix(handlers, ".JaasClientOauthLoginCallbackHandler") {
		r.Only("sasl.login.callback.handler.class", noClasses)
	}

	var mechanism sasl.Mechanism
	var err error
	switch name {
	case "PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512":
		mechanism, err = byPassword(name, r, login.Options)
	case "OAUTHBEARER":
		mechanism, err = oauth(r, login.Options)
	case "":
		err = errors.New("it is not set, which means Kerberos (GSSAPI), and that is not supported")
	case "GSSAPI":
		err = errors.New("GSSAPI, which is Kerberos, is not supported")
	default:
		err = fmt.Errorf("%s is not PLAIN, SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM", name)
	}
	if err != nil {
		r.Fail("sasl.mechanism", err)
	}
	return mechanism
}

func byPassword(name string, r *props.Reader, options map[string]string) (sasl.Mechanism, error) {
	user, password := cmp.Or(options["username"], r.Get("sasl.username")), cmp.Or(options["password"], r.Get("sasl.password"))
	switch {
	case user == "" || password == "":
		return nil, fmt.Errorf("%s needs a username and a password: in %s, in a JAAS file that KAFKA_OPTS names, or as sasl.username and sasl.password", name, JAASKey)
	case strings.EqualFold(options["tokenauth"], "true"):
		return nil, errors.New("delegation tokens (tokenauth) are not supported")
	case name == "PLAIN":
		return plain.Mechanism{Username: user, Password: password}, nil
	}
	hash := scram.SHA256
	if name == "SCRAM-SHA-512" {
		hash = scram.SHA512
	}
	client, err := hash.NewClientUnprepped(user, password, "") // Kafka does not normalize passwords, as kafka-go's SCRAM would.
	return scramMechanism{name, client}, err
}

type scramMechanism struct {
	name   string
	client *scram.Client
}

func (m scramMechanism) Name() string { return m.name }

func (m scramMechanism) Start(context.Context) (sasl.StateMachine, []byte, error) {
	conversation := m.client.NewConversation()
	first, err := conversation.Step("")
	return Steps(func(challenge []byte) (bool, []byte, error) {
		answer, err := conversation.Step(string(challenge))
		return conversation.Done(), []byte(answer), err
	}), []byte(first), err
}

// Steps is a sasl.StateMachine.
type Steps func(challenge []byte) (done bool, answer []byte, err error)

// Next implements sasl.StateMachine.
func (s Steps) Next(_ context.Context, challenge []byte) (bool, []byte, error) { return s(challenge) }

// IAM stands in for Amazon's mechanisms until package mskiam replaces it, so that other programs need not link their SDK.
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
