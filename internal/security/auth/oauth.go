package auth

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go/sasl"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/textfile"
)

// ErrUnavailable marks a failure to get credentials that may pass.
var ErrUnavailable = errors.New("the token endpoint is not available")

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
	message := "n,,\x01auth=Bearer " + token + "\x01"
	for key, value := range b.Extensions {
		message += key + "=" + value + "\x01"
	}
	// A challenge is a refusal, which the broker explains once it is acknowledged.
	return Steps(func(challenge []byte) (bool, []byte, error) { return len(challenge) == 0, []byte{1}, nil }), []byte(message + "\x01"), err
}

// oauth takes each setting under its name in Kafka's handler, Strimzi's or librdkafka.
func oauth(r *props.Reader, options map[string]string) (sasl.Mechanism, error) {
	const prefix = "sasl.oauthbearer."
	if err := refuseOtherGrants(r, options); err != nil {
		return nil, err
	}
	bearer := Bearer{Extensions: extensions(r.List(prefix+"extensions"), options)}
	config := clientcredentials.Config{
		TokenURL:     cmp.Or(r.Get(prefix+"token.endpoint.url"), options["oauth.token.endpoint.uri"]),
		ClientID:     cmp.Or(r.Get(prefix+"client.credentials.client.id"), options["clientId"], options["oauth.client.id"], r.Get(prefix+"client.id")),
		ClientSecret: cmp.Or(r.Get(prefix+"client.credentials.client.secret"), options["clientSecret"], options["oauth.client.secret"], r.Get(prefix+"client.secret")),
		Scopes:       strings.Fields(cmp.Or(r.Get(prefix+"scope"), options["scope"], options["oauth.scope"])),
	}
	if audience := options["oauth.audience"]; audience != "" {
		config.EndpointParams = url.Values{"audience": {audience}}
	}

	switch endpoint, err := url.Parse(config.TokenURL); {
	case options["oauth.access.token"] != "":
		bearer.Token = func(context.Context) (string, error) { return options["oauth.access.token"], nil }
	case options["oauth.access.token.location"] != "":
		bearer.Token = tokenFile(options["oauth.access.token.location"])
	case err == nil && endpoint.Scheme == "file":
		bearer.Token = tokenFile(cmp.Or(endpoint.Path, endpoint.Opaque))
	case err != nil || endpoint.Host == "" || config.ClientID == "" || config.ClientSecret == "":
		return nil, fmt.Errorf("OAUTHBEARER needs a URL in %stoken.endpoint.url, and a clientId and clientSecret in %s", prefix, JAASKey)
	default:
		transport, err := endpointTransport(options)
		bearer.Token = (&tokenCache{config: config, transport: transport, turn: make(chan struct{}, 1)}).get
		return bearer, err
	}
	return bearer, nil
}

func refuseOtherGrants(r *props.Reader, options map[string]string) error {
	const only = "only the client credentials grant is supported"
	r.Only("sasl.oauthbearer.assertion.file", only)
	r.Only("sasl.oauthbearer.assertion.private.key.file", only)
	for _, key := range slices.Sorted(maps.Keys(options)) {
		for _, other := range []string{"oauth.refresh.token", "oauth.password.grant", "oauth.client.assertion", "unsecuredLogin"} {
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

// endpointTransport uses the ssl options of the login, which are apart from those for brokers.
func endpointTransport(options map[string]string) (*http.Transport, error) {
	settings := map[string]string{}
	for key, value := range options {
		settings[strings.TrimPrefix(key, "oauth.")] = value
	}
	r := props.NewReader(settings)
	return &http.Transport{TLSClientConfig: TLS(r), DisableKeepAlives: true}, r.Err()
}

type tokenCache struct {
	config    clientcredentials.Config
	transport *http.Transport

	turn    chan struct{} // held by whoever reads or renews
	token   string
	renewAt time.Time
}

// get renews a token at three quarters of its life, which is before any connection that uses it authenticates again.
func (c *tokenCache) get(ctx context.Context) (string, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	now := time.Now()
	if now.Before(c.renewAt) {
		return c.token, nil
	}
	token, err := c.config.Token(context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: c.transport}))
	if err != nil {
		return "", explainRefusal(err)
	}
	c.token, c.renewAt = token.AccessToken, now.Add(max(token.Expiry.Sub(now)/4*3, time.Second))
	return c.token, nil
}

// explainRefusal leaves out the reply's body, which may repeat the request.
func explainRefusal(err error) error {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case answered && (refusal.Response.StatusCode >= 500 || refusal.Response.StatusCode == http.StatusTooManyRequests):
		return fmt.Errorf("%w: %s", ErrUnavailable, refusal.Response.Status)
	case answered:
		return fmt.Errorf("the token endpoint answers %s; check the client's id, secret and scope", strings.TrimSpace(refusal.Response.Status+" "+refusal.ErrorCode))
	case errors.As(err, new(*net.OpError)):
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	default:
		return fmt.Errorf("asking the token endpoint: %w", err)
	}
}
