package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"

	"github.com/kgo-cli/kgo/internal/java/props"
)

// tokenEndpoint asks for tokens by the client credentials grant.
type tokenEndpoint struct {
	grant     clientcredentials.Config
	transport *http.Transport
	// styles are the ways to send the client's id and secret, in the order in which they are tried.
	styles []credentialStyle
}

type credentialStyle int

const (
	basicAsTyped    credentialStyle = iota // Java's default
	basicURLEncoded                        // RFC 6749, and Java with sasl.oauthbearer.header.urlencode
	inForm                                 // for endpoints that take no Basic credentials
)

func newTokenEndpoint(address *url.URL, r *props.Reader, options map[string]string) (*tokenEndpoint, error) {
	id := cmp.Or(r.Get(oauthPrefix+"client.credentials.client.id"), options["clientId"],
		options["oauth.client.id"], r.Get(oauthPrefix+"client.id"))
	secret := cmp.Or(r.Get(oauthPrefix+"client.credentials.client.secret"), options["clientSecret"],
		options["oauth.client.secret"], r.Get(oauthPrefix+"client.secret"))
	if address.Host == "" || id == "" || secret == "" {
		return nil, fmt.Errorf("OAUTHBEARER needs a URL in %stoken.endpoint.url, and a clientId and clientSecret in %s",
			oauthPrefix, JAASKey)
	}
	grant := clientcredentials.Config{
		TokenURL: address.String(), ClientID: strings.TrimSpace(id), ClientSecret: strings.TrimSpace(secret),
		Scopes: strings.Fields(cmp.Or(r.Get(oauthPrefix+"scope"), options["scope"], options["oauth.scope"])),
	}
	if audience := options["oauth.audience"]; audience != "" {
		grant.EndpointParams = url.Values{"audience": {audience}}
	}
	transport, err := endpointTransport(address.Hostname(), r, options)
	return &tokenEndpoint{grant: grant, transport: transport, styles: credentialStyles(r, id+secret)}, err
}

func credentialStyles(r *props.Reader, credentials string) []credentialStyle {
	urlEncode := false
	r.Bool(oauthPrefix+"header.urlencode", &urlEncode)
	if urlEncode || url.QueryEscape(credentials) == credentials {
		return []credentialStyle{basicURLEncoded, inForm}
	}
	return []credentialStyle{basicAsTyped, basicURLEncoded, inForm}
}

// fetch moves on to the next style only when the endpoint refuses one, and reports the first refusal.
func (e *tokenEndpoint) fetch(ctx context.Context) (*oauth2.Token, error) {
	var firstRefusal error
	for _, style := range e.styles {
		token, err := e.ask(ctx, style)
		if err == nil {
			return token, nil
		}
		refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
		if !answered {
			return nil, explainNoAnswer(err)
		}
		status := refusal.Response.StatusCode
		if status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
			return nil, fmt.Errorf("the token endpoint is %w: %s", ErrUnavailable, refusal.Response.Status)
		}
		if firstRefusal == nil { // The reply's body is left out, since it may repeat the request.
			firstRefusal = fmt.Errorf("the token endpoint answers %s; check the client's id, secret and scope",
				strings.TrimSpace(refusal.Response.Status+" "+refusal.ErrorCode))
		}
	}
	return nil, firstRefusal
}

func (e *tokenEndpoint) ask(ctx context.Context, style credentialStyle) (*oauth2.Token, error) {
	grant := e.grant
	grant.AuthStyle = oauth2.AuthStyleInHeader
	client := &http.Client{Transport: e.transport, Timeout: e.transport.ResponseHeaderTimeout}
	switch style {
	case basicAsTyped:
		client.Transport = withoutURLEncoding{e}
	case inForm:
		grant.AuthStyle = oauth2.AuthStyleInParams
	}
	return grant.Token(context.WithValue(ctx, oauth2.HTTPClient, client))
}

// withoutURLEncoding replaces the library's Basic credentials, which are always URL-encoded.
type withoutURLEncoding struct{ endpoint *tokenEndpoint }

func (w withoutURLEncoding) RoundTrip(request *http.Request) (*http.Response, error) {
	// A redirect to another host has no credentials, and must not get them here.
	if _, _, ok := request.BasicAuth(); ok {
		request = request.Clone(request.Context())
		request.SetBasicAuth(w.endpoint.grant.ClientID, w.endpoint.grant.ClientSecret)
	}
	return w.endpoint.transport.RoundTrip(request)
}

func explainNoAnswer(err error) error {
	failed, isHTTP := errors.AsType[*url.Error](err)
	if !isHTTP {
		return fmt.Errorf("the token endpoint's reply holds no token: %w", err)
	}
	broken, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, ErrUnknownAuthority):
		return fmt.Errorf("the token endpoint at %s: %w; add that to the truststore in the JAAS option "+
			"ssl.truststore.location, or in KAFKA_OPTS (-Djavax.net.ssl.trustStore)", failed.URL, failed.Err)
	case isNetwork && broken.Op != "remote error", failed.Timeout(), errors.Is(err, io.EOF):
		return fmt.Errorf("the token endpoint is %w: %w", ErrUnavailable, err)
	default:
		return fmt.Errorf("asking the token endpoint: %w", err)
	}
}
