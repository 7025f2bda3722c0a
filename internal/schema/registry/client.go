// Package registry is the client of a schema registry with Confluent's API.
package registry

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/schema/codec"
	"github.com/kgo-cli/kgo/internal/security/auth"
)

// maxReplyBytes leaves room for the names of a million subjects.
const maxReplyBytes = 128 << 20

// Client is safe for concurrent use.
type Client struct {
	config  Config
	servers []server
	current atomic.Int32 // the server that answered last

	mu       sync.Mutex
	referred map[subjectVersion]*codec.Source
}

type server struct {
	*sr.Client
	address   string // without credentials
	transport *http.Transport
}

// New makes no connection yet.
func New(config Config) (*Client, error) {
	if len(config.URLs) == 0 {
		return nil, errors.New("the schema registry has no address: set " + URLKey)
	}
	config.Timeout = cmp.Or(config.Timeout, 30*time.Second)
	config.RetryBackoff = cmp.Or(config.RetryBackoff, 250*time.Millisecond)
	c := &Client{config: config, referred: map[subjectVersion]*codec.Source{}}
	for i, text := range config.URLs {
		address, err := url.Parse(text)
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
			// It is not quoted, since it may hold a password.
			return nil, fmt.Errorf("address %d of the schema registry is not like http://host:8081 or https://host", i+1)
		}
		s, err := c.newServer(address)
		if err != nil {
			return nil, err
		}
		c.servers = append(c.servers, s)
	}
	return c, nil
}

func (c *Client) newServer(address *url.URL) (s server, err error) {
	user := address.User
	if c.config.Username != "" {
		user = url.UserPassword(c.config.Username, c.config.Password)
	}
	address.User = nil
	secure := cmp.Or(c.config.TLS.Clone(), &tls.Config{MinVersion: tls.VersionTLS12})
	auth.VerifyAsJava(secure, address.Hostname(), c.config.SkipHostnameCheck)
	s.address = address.String()
	s.transport = &http.Transport{
		TLSClientConfig: secure, Proxy: http.ProxyURL(c.config.Proxy), IdleConnTimeout: time.Minute,
	}
	s.Client, err = sr.NewClient(sr.URLs(s.address), sr.UserAgent("kgo"),
		sr.HTTPClient(&http.Client{Transport: limited{s.transport}, Timeout: c.config.Timeout}),
		sr.PreReq(func(request *http.Request) error { return c.authorize(request, user) }))
	return s, err
}

func (c *Client) authorize(request *http.Request, user *url.Userinfo) error {
	maps.Copy(request.Header, c.config.Header)
	if user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
	}
	if c.config.Token == nil {
		return nil
	}
	token, err := c.config.Token(request.Context())
	request.Header.Set("Authorization", "Bearer "+token)
	return err
}

// limited cuts off a reply without end.
type limited struct{ http.RoundTripper }

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := l.RoundTripper.RoundTrip(request)
	if err == nil {
		reply.Body = http.MaxBytesReader(nil, reply.Body, maxReplyBytes)
	}
	return reply, err
}

// Close ends the connections that are idle.
func (c *Client) Close() {
	for _, s := range c.servers {
		s.transport.CloseIdleConnections()
	}
}

// call tries the servers in turn until one gives an answer, and all of them again for as long as that may help.
func call[T any](ctx context.Context, c *Client, ask func(*sr.Client) (T, error)) (answer T, err error) {
	for round := 1; ; round++ {
		var causes []string
		mayPass := false
		first := int(c.current.Load())
		for i := range c.servers {
			at := (first + i) % len(c.servers)
			answer, err = ask(c.servers[at].Client)
			if ctx.Err() != nil {
				return answer, ctx.Err()
			}
			if refusal := refusalIn(err); err == nil || refusal != nil {
				c.current.Store(int32(at))
				return answer, refusal
			}
			causes = append(causes, c.servers[at].address+": "+explain(err))
			mayPass = mayPass || isPassing(err)
		}
		if !mayPass || round > c.config.Retries {
			return answer, fmt.Errorf("%w: %s", ErrUnavailable, strings.Join(causes, "; "))
		}
		if !backoff.Sleep(ctx, backoff.Delay(c.config.RetryBackoff, 20*time.Second, round)) {
			return answer, ctx.Err()
		}
	}
}
