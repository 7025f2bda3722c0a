package auth_test

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/security/auth"
	"github.com/kgo-cli/kgo/internal/testkit/certtest"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func issue(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = fmt.Fprint(w, `{"access_token":"issued","expires_in":3600}`)
}

func serve(t *testing.T, handler http.HandlerFunc) (address string) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func oauthLogin(endpoint, options string) string {
	return login("OAUTHBEARER", `clientId="my app" clientSecret="`+secret+`+/=" `+options) +
		"sasl.oauthbearer.token.endpoint.url=" + endpoint + "\n"
}

// fetchToken fails unless the first message to a broker would carry the issued token.
func fetchToken(t *testing.T, text string, variables ...string) error {
	t.Helper()
	config, err := configure(t, text, variables...)
	kafkatest.Must(t, err)
	_, message, err := config.SASL.Start(t.Context())
	if err == nil && !strings.Contains(string(message), "auth=Bearer issued\x01") {
		t.Errorf("the message is %q", message)
	}
	return err
}

func TestCredentialsGoAsJavaSendsThemAndThenInTheOtherWays(t *testing.T) {
	const asTyped, encoded = "Basic my app:" + secret + "+/=", "Basic my+app:" + secret + "%2B%2F%3D"
	const inForm = "form my app:" + secret + "+/="
	for _, c := range []struct {
		setting, accepted, failure string
		want                       []string
	}{
		{accepted: asTyped, want: []string{asTyped}},
		{setting: "sasl.oauthbearer.header.urlencode=true", accepted: encoded, want: []string{encoded}},
		{accepted: inForm, want: []string{asTyped, encoded, inForm}},
		{failure: "answers 401 Unauthorized", want: []string{asTyped, encoded, inForm}},
	} {
		var seen []string
		endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
			sent := "form " + r.FormValue("client_id") + ":" + r.FormValue("client_secret")
			if id, password, ok := r.BasicAuth(); ok {
				sent = "Basic " + id + ":" + password
			}
			seen = append(seen, sent)
			if sent != c.accepted {
				http.Error(w, sent, http.StatusUnauthorized)
				return
			}
			issue(w, r)
		})
		expect(t, c.accepted, fetchToken(t, oauthLogin(endpoint, "")+c.setting), c.failure)
		if !slices.Equal(seen, c.want) {
			t.Errorf("sent %q, want %q", seen, c.want)
		}
	}
}

func TestTheEndpointsTruststore(t *testing.T) {
	authority := certtest.Authority(t, "ca")
	server := httptest.NewUnstartedServer(http.HandlerFunc(issue))
	server.TLS = authority.Issue(t, "endpoint", net.IPv4(127, 0, 0, 1)).Server()
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	right := saved(t, authority.CertificatePEM())
	wrong := saved(t, certtest.Authority(t, "other").CertificatePEM())
	const flag, key = "KAFKA_OPTS=-Djavax.net.ssl.trustStore=", "ssl.truststore.location="
	for _, c := range []struct{ options, setting, variable, want string }{
		{variable: flag + right},
		{variable: flag + right, setting: key + wrong},
		{variable: flag + wrong, options: key + right},
		{options: "oauth." + key + right},
		{setting: "https.ca.location=" + right},
		{setting: key + right, want: `unknown authority, "CN=ca"; add that to the truststore in the JAAS option`},
	} {
		expect(t, fmt.Sprint(c), fetchToken(t, oauthLogin(server.URL, c.options)+c.setting, c.variable), c.want)
	}
}

func TestTheEndpointsProxy(t *testing.T) {
	const variable, flags = "HTTPS_PROXY=localhost:1", "KAFKA_OPTS=-Dhttps.proxyHost=localhost -Dhttps.proxyPort=2"
	for _, c := range []struct {
		variables []string
		want      string
	}{
		{want: "<nil>"},
		{variables: []string{variable}, want: "http://localhost:1"},
		{variables: []string{strings.ToLower(variable)}, want: "http://localhost:1"},
		{variables: []string{"HTTP_PROXY=localhost:1"}, want: "<nil>"},
		{variables: []string{variable, "NO_PROXY=.example"}, want: "<nil>"},
		{variables: []string{variable, flags}, want: "http://localhost:2"},
		{variables: []string{flags + " -Dhttp.nonProxyHosts='a|*.example'"}, want: "<nil>"},
	} {
		properties, err := resolve(t, login("OAUTHBEARER", ""), c.variables...)
		kafkatest.Must(t, err)
		transport, err := auth.EndpointTransport(properties)
		kafkatest.Must(t, err)
		proxy, err := transport.Proxy(&http.Request{URL: &url.URL{Scheme: "https", Host: "login.example"}})
		if err != nil || fmt.Sprint(proxy) != c.want {
			t.Errorf("%q: %v, %v", c.variables, proxy, err)
		}
	}
}

func TestAnEndpointMayBeSlowerThanABrokerOrDownForAWhile(t *testing.T) {
	const timeouts = "socket.connection.setup.timeout.ms=1000\nrequest.timeout.ms=1000\n"
	var asked atomic.Int64
	endpoint := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if asked.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		time.Sleep(1200 * time.Millisecond)
		issue(w, r)
	})
	proxy := kafkatest.NewProxy(t, []string{broker(t)})
	agree := func(e *kafkatest.Exchange) { e.Reply(e.Request.ResponseKind()) }
	proxy.Inject(kafkatest.Fault{Key: kmsg.SASLHandshake, Do: agree})
	proxy.Inject(kafkatest.Fault{Key: kmsg.SASLAuthenticate, Do: agree})
	kafkatest.Must(t, connect(t, proxy.Addresses[0], oauthLogin(endpoint, "")+timeouts))
	if asked.Load() != 2 {
		t.Errorf("the endpoint was asked %d times", asked.Load())
	}
}

func TestTheReadTimeoutEndsARequestThatHangs(t *testing.T) {
	released := make(chan struct{})
	endpoint := serve(t, func(http.ResponseWriter, *http.Request) { <-released })
	defer close(released)
	err := fetchToken(t, oauthLogin(endpoint, "")+"sasl.login.read.timeout.ms=20")
	if !errors.Is(err, auth.ErrUnavailable) {
		t.Error(err)
	}
}

func TestATokenThatIsGiven(t *testing.T) {
	file := saved(t, "issued\r\n")
	kafkatest.Must(t, fetchToken(t, login("OAUTHBEARER", "oauth.access.token=issued")))
	kafkatest.Must(t, fetchToken(t, login("OAUTHBEARER", "oauth.access.token.location="+file)))
	kafkatest.Must(t, fetchToken(t, oauthLogin("file://"+file, "")))
}
