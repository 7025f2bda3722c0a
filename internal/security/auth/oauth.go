package auth

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go/sasl"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/textfile"
)

const oauthPrefix = "sasl.oauthbearer."

// Bearer is the mechanism OAUTHBEARER.
type Bearer struct {
	Token      func(context.Context) (string, error)
	Extensions map[string]string
}

// Name implements sasl.Mechanism.
func (Bearer) Name() string { return "OAUTHBEARER" }

// Start implements sasl.Mechanism.
func (b Bearer) Start(ctx context.Context) (sasl.StateMachine, []byte, error) {
	token, err := b.Token(ctx)
	if err != nil {
		return nil, nil, err
	}
	message := "n,,\x01auth=Bearer " + token + "\x01"
	for key, value := range b.Extensions {
		message += key + "=" + value + "\x01"
	}
	// A challenge is a refusal, which the broker explains once it is acknowledged.
	acknowledge := func(challenge []byte) (bool, []byte, error) { return len(challenge) == 0, []byte{1}, nil }
	return Steps(acknowledge), []byte(message + "\x01"), nil
}

// oauth takes each setting under its name in Kafka's handler, Strimzi's or librdkafka.
func oauth(r *props.Reader, options map[string]string) (sasl.Mechanism, error) {
	if err := refuseOtherGrants(r, options); err != nil {
		return nil, err
	}
	bearer := Bearer{Extensions: extensions(r.List(oauthPrefix+"extensions"), options)}
	address, err := url.Parse(cmp.Or(r.Get(oauthPrefix+"token.endpoint.url"), options["oauth.token.endpoint.uri"]))
	if err != nil {
		address = &url.URL{}
	}
	switch {
	case options["oauth.access.token"] != "":
		bearer.Token = func(context.Context) (string, error) { return options["oauth.access.token"], nil }
	case options["oauth.access.token.location"] != "":
		bearer.Token = tokenFile(options["oauth.access.token.location"])
	case address.Scheme == "file":
		bearer.Token = tokenFile(cmp.Or(address.Path, address.Opaque))
	default:
		endpoint, err := newTokenEndpoint(address, r, options)
		if err != nil {
			return nil, err
		}
		bearer.Token = newTokenCache(endpoint.fetch).get
	}
	return bearer, nil
}

func refuseOtherGrants(r *props.Reader, options map[string]string) error {
	const only = "only the client credentials grant is supported"
	r.Only(oauthPrefix+"assertion.file", only)
	r.Only(oauthPrefix+"assertion.private.key.file", only)
	others := []string{"oauth.refresh.token", "oauth.password.grant", "oauth.client.assertion", "unsecuredLogin"}
	for _, key := range slices.Sorted(maps.Keys(options)) {
		for _, other := range others {
			if strings.HasPrefix(key, other) {
				return fmt.Errorf("the JAAS option %s: %s", key, only)
			}
		}
	}
	return nil
}

func extensions(pairs []string, options map[string]string) map[string]string {
	found := map[string]string{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		found[key] = value
	}
	for key, value := range options {
		for _, prefix := range []string{"extension_", "oauth.sasl.extension."} {
			if name, ok := strings.CutPrefix(key, prefix); ok {
				found[name] = value
			}
		}
	}
	return found
}

// tokenFile is read each time, since another program renews it.
func tokenFile(path string) func(context.Context) (string, error) {
	return func(context.Context) (string, error) {
		return textfile.Parse(path, 1, func(text []byte) (string, error) { return string(bytes.TrimSpace(text)), nil })
	}
}
