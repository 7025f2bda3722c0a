package registry

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/kgo-cli/kgo/internal/java/props"
	"github.com/kgo-cli/kgo/internal/security/auth"
	"github.com/kgo-cli/kgo/internal/security/jaas"
)

// URLKey is the property that holds a registry's addresses.
const URLKey = prefix + "url"

const prefix = "schema.registry."

// Config is converted from package schema's, which says what the fields mean.
type Config struct {
	URLs               []string
	TLS                *tls.Config
	SkipHostnameCheck  bool
	Username, Password string
	Token              func(context.Context) (string, error)
	Header             http.Header
	Proxy              *url.URL
	Timeout            time.Duration
	Retries            int
	RetryBackoff       time.Duration
}

// ConfigFromProperties reads the keys of Confluent's clients, each of which may also have "schema.registry." in front.
// The ssl keys must, since those without are for brokers.
func ConfigFromProperties(properties map[string]string) (Config, error) {
	own := maps.Clone(properties)
	maps.DeleteFunc(own, func(key, _ string) bool { return strings.Contains(key, "ssl.") })
	for key, value := range properties {
		if short, ok := strings.CutPrefix(key, prefix); ok && key != URLKey {
			own[short] = value
		}
	}
	r := props.NewReader(own)
	config := Config{URLs: r.List(URLKey), Header: http.Header{}, Retries: 3}
	config.TLS = auth.TLS(r)
	config.SkipHostnameCheck = auth.SkipsHostnameCheck(own)
	r.Millis("http.read.timeout.ms", &config.Timeout)
	r.Int("max.retries", &config.Retries, 0)
	r.Millis("retries.wait.ms", &config.RetryBackoff)
	if r.Has("proxy.host") {
		host := strings.TrimPrefix(r.Get("proxy.host"), "http://")
		config.Proxy = &url.URL{Scheme: "http", Host: net.JoinHostPort(host, cmp.Or(r.Get("proxy.port"), "80"))}
	}
	for key := range own {
		if name, ok := strings.CutPrefix(key, "request.header."); ok {
			config.Header.Set(name, r.Get(key))
		}
	}
	readBasic(r, &config)
	readBearer(r, properties, &config)
	if config.Username != "" && config.Token != nil {
		r.Fail("bearer.auth.credentials.source", errors.New("it cannot be used beside basic.auth"))
	}
	return config, r.Err()
}

func readBasic(r *props.Reader, config *Config) {
	const sourceKey, userKey = "basic.auth.credentials.source", "basic.auth.user.info"
	r.Only(sourceKey, "must be URL, USER_INFO or SASL_INHERIT", "URL", "USER_INFO", "SASL_INHERIT")
	switch source := strings.ToUpper(r.Get(sourceKey)); {
	case source == "SASL_INHERIT":
		login, _ := jaas.ParseInline(r.Get(auth.JAASKey)) // librdkafka's keys may stand in for it.
		config.Username = cmp.Or(login.Options["username"], r.Get("sasl.username"))
		config.Password = cmp.Or(login.Options["password"], r.Get("sasl.password"))
		if config.Username == "" {
			r.Reject(sourceKey, "it needs a username and a password in "+auth.JAASKey)
		}
	case source == "USER_INFO" || source == "" && r.Has(userKey):
		var ok bool
		config.Username, config.Password, ok = strings.Cut(r.Get(userKey), ":")
		if !ok {
			r.Fail(userKey, errors.New("it must be user:password"))
		}
	}
}

func readBearer(r *props.Reader, properties map[string]string, config *Config) {
	const bearer = "bearer.auth."
	const sourceKey, tokenKey = bearer + "credentials.source", bearer + "token"
	r.Only(sourceKey, "must be STATIC_TOKEN, OAUTHBEARER or SASL_OAUTHBEARER_INHERIT",
		"STATIC_TOKEN", "OAUTHBEARER", "SASL_OAUTHBEARER_INHERIT")
	switch source := strings.ToUpper(r.Get(sourceKey)); {
	case source == "SASL_OAUTHBEARER_INHERIT":
		config.Token = oauth(r, properties)
	case source == "OAUTHBEARER":
		asSASL := map[string]string{"sasl.mechanism": "OAUTHBEARER", "sasl.oauthbearer.scope": r.Get(bearer + "scope")}
		for own, kafkas := range map[string]string{
			"issuer.endpoint.url": "token.endpoint.url", "client.id": "client.id", "client.secret": "client.secret",
		} {
			asSASL["sasl.oauthbearer."+kafkas] = r.Get(bearer + own)
			if !r.Has(bearer + own) {
				r.Reject(sourceKey, "it needs "+bearer+own)
				return
			}
		}
		config.Token = oauth(r, asSASL)
	case r.Has(tokenKey):
		token := r.Get(tokenKey)
		config.Token = func(context.Context) (string, error) { return token, nil }
	case source == "STATIC_TOKEN":
		r.Reject(sourceKey, "it needs "+tokenKey)
	}
	for key, header := range map[string]string{
		"logical.cluster": "Target-Sr-Cluster", "identity.pool.id": "Confluent-Identity-Pool-Id",
	} {
		if r.Has(bearer + key) {
			config.Header.Set(header, r.Get(bearer+key))
		}
	}
}

// oauth gets tokens the way that a Kafka client with these properties would.
func oauth(r *props.Reader, properties map[string]string) func(context.Context) (string, error) {
	kafkas := props.NewReader(properties)
	mechanism, isBearer := auth.SASL(kafkas).(auth.Bearer)
	err := kafkas.Err()
	if err == nil && !isBearer {
		err = errors.New("it needs sasl.mechanism=OAUTHBEARER")
	}
	if err != nil {
		r.Fail("bearer.auth.credentials.source", err)
	}
	return mechanism.Token
}
