package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/segmentio/kafka-go/sasl"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/security/jaas"
)

// Kerberos stands in for GSSAPI until package kerberos replaces it, so that other programs need not link its library.
type Kerberos struct {
	ServiceName string
	// Options are those of Java's Krb5LoginModule.
	Options map[string]string
}

// Name implements sasl.Mechanism.
func (Kerberos) Name() string { return "GSSAPI" }

// Start always fails.
func (Kerberos) Start(context.Context) (sasl.StateMachine, []byte, error) {
	return nil, nil, errors.New("for Kerberos, a Go program must call kerberos.Enable on its client.Config")
}

// kerberos also takes librdkafka's keys, and its default of the ticket cache, when there is no JAAS login.
func kerberos(r *props.Reader, login jaas.Login) (sasl.Mechanism, error) {
	const serviceKey = "sasl.kerberos.service.name"
	isOther := login.Module != "" && !strings.HasSuffix(login.Module, "Krb5LoginModule")
	switch inJAAS := login.Options["serviceName"]; {
	case mechanismName(r) == "" && (isOther || r.Has("sasl.username")):
		return nil, errors.New("it is not set, which means Kerberos (GSSAPI), but the login is not one for Kerberos")
	case isOther:
		return nil, errors.New("GSSAPI needs a JAAS login with Krb5LoginModule")
	case inJAAS != "" && r.Has(serviceKey) && inJAAS != r.Get(serviceKey):
		return nil, fmt.Errorf("%s is %s, but the JAAS option serviceName is %s", serviceKey, r.Get(serviceKey), inJAAS)
	}
	options := login.Options
	if keytab := r.Get("sasl.kerberos.keytab"); login.Module == "" && keytab != "" {
		options = map[string]string{"useKeyTab": "true", "keyTab": keytab, "principal": r.Get("sasl.kerberos.principal")}
	} else if login.Module == "" {
		options = map[string]string{"useTicketCache": "true"}
	}
	return Kerberos{ServiceName: cmp.Or(options["serviceName"], r.Get(serviceKey), "kafka"), Options: options}, nil
}
