package schema_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/certtest"
	"github.com/kgo-cli/kgo/pkg/schema"
)

const (
	urlKey      = "schema.registry.url"
	stringReply = `{"schema":"\"string\""}`
	record      = "\x00\x00\x00\x00\x01\x02a"
)

// serve answers every request alike, and counts them.
func serve(t *testing.T, status int, body string) (url string, requests *atomic.Int32) {
	requests = new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func decodeWith(t *testing.T, properties map[string]string) (string, error) {
	properties["retries.wait.ms"] = "1"
	json, err := connect(t, properties).Decoder(schema.Options{}).AppendJSON(t.Context(), nil, []byte(record), nil)
	return string(json), err
}

func TestEachSchemaIsFetchedOnce(t *testing.T) {
	for status, body := range map[int]string{200: stringReply, 404: `{"error_code":40403,"message":"none"}`} {
		url, requests := serve(t, status, body)
		decoder := connect(t, map[string]string{urlKey: url}).Decoder(schema.Options{})
		var all sync.WaitGroup
		for range 16 {
			all.Go(func() {
				json, err := decoder.AppendJSON(t.Context(), nil, []byte(record), nil)
				if status == 200 && string(json) != `"a"` || status == 404 && !errors.Is(err, schema.ErrNotFound) {
					t.Errorf("got %s, %v", json, err)
				}
			})
		}
		all.Wait()
		if requests.Load() != 1 {
			t.Errorf("%d requests with the status %d", requests.Load(), status)
		}
	}
}

func TestWhatIsNoAnswerIsUnavailable(t *testing.T) {
	for _, c := range []struct {
		status, requests int
		body, want       string
	}{
		{503, 4, "busy", "503 Service Unavailable"},
		{401, 1, "you sent secret", "check basic.auth.user.info"},
		{403, 1, `{"error_code":40301,"message":"no right to read"}`, "no right to read"},
		{404, 1, `{"error_code":404,"message":"HTTP 404 Not Found"}`, "is that the address of a schema registry"},
		{200, 1, "{}", "is that the address of a schema registry"},
		{200, 1, "<html>", "unable to decode"},
	} {
		url, requests := serve(t, c.status, c.body)
		_, err := decodeWith(t, map[string]string{urlKey: strings.Replace(url, "//", "//user:secret@", 1)})
		if !errors.Is(err, schema.ErrUnavailable) || errors.Is(err, schema.ErrNotFound) ||
			!strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%d %s: got %v, want %s", c.status, c.body, err, c.want)
		}
		if int(requests.Load()) != c.requests {
			t.Errorf("%d: %d requests, want %d", c.status, requests.Load(), c.requests)
		}
	}
}

func TestOtherServersStandIn(t *testing.T) {
	gone := httptest.NewServer(nil)
	gone.Close()
	busy, busyRequests := serve(t, 500, "")
	good, _ := serve(t, 200, stringReply)
	registry := connect(t, map[string]string{urlKey: gone.URL + "," + busy + ", " + good})
	must(registry.ByID(t.Context(), 1))
	must(registry.ByID(t.Context(), 2))
	if busyRequests.Load() != 1 {
		t.Errorf("the server that failed was asked %d times", busyRequests.Load())
	}
}

func TestAContextEndsTheWait(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		cancel()
		<-request.Context().Done()
	}))
	defer server.Close()
	if _, err := connect(t, map[string]string{urlKey: server.URL}).ByID(ctx, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestFormatsThatARegistryLeavesOut(t *testing.T) {
	for text, want := range map[string]schema.Format{
		`{"type":"string"}`:                            schema.Avro,
		`["null",{"type":"array","items":"int"}]`:      schema.Avro,
		`{"type":"bytes","description":"an Avro one"}`: schema.Avro,
		`{"type":"string","title":"Name"}`:             schema.JSONSchema,
		`{"type":"array","items":{"type":"object"}}`:   schema.JSONSchema,
		`{"oneOf":[true]}`:                             schema.JSONSchema,
		"// a comment\nmessage M {}":                   schema.Protobuf,
		"CgFtIgMKAU0=":                                 schema.Protobuf,
	} {
		url, _ := serve(t, 200, fmt.Sprintf(`{"schema":%q}`, text))
		if got := must(connect(t, map[string]string{urlKey: url}).ByID(t.Context(), 1)).Format(); got != want {
			t.Errorf("%s is taken for %s", text, got)
		}
	}
}

func TestReferencesInACircle(t *testing.T) {
	url, _ := serve(t, 200, `{"schema":"\"A\"","references":[{"name":"A","subject":"a","version":1}]}`)
	if _, err := decodeWith(t, map[string]string{urlKey: url}); !strings.Contains(fmt.Sprint(err), "lead back") {
		t.Errorf("got %v", err)
	}
}

func TestAuthentication(t *testing.T) {
	var sent atomic.Pointer[http.Header]
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		sent.Store(&request.Header)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"schema":"\"string\"","access_token":"issued","expires_in":60}`)
	}))
	defer server.Close()
	const basic = "Basic dTpwOnE=" // u:p:q
	for lines, want := range map[string]string{
		"basic.auth.credentials.source=USER_INFO basic.auth.user.info=u:p:q":           basic,
		"schema.registry.basic.auth.user.info=u:p:q":                                   basic,
		urlKey + "=" + strings.Replace(server.URL, "//", "//u:p%3Aq@", 1):              basic,
		"basic.auth.credentials.source=SASL_INHERIT sasl.username=u sasl.password=p:q": basic,
		"sasl.username=u sasl.password=p":                                              "",
		"bearer.auth.token=t bearer.auth.logical.cluster=lsrc-1":                       "Bearer tlsrc-1",
		"request.header.Authorization=own":                                             "own",
		"bearer.auth.credentials.source=OAUTHBEARER bearer.auth.client.id=i bearer.auth.client.secret=s " +
			"bearer.auth.issuer.endpoint.url=" + server.URL: "Bearer issued",
	} {
		properties := map[string]string{urlKey: server.URL}
		maps.Copy(properties, propertiesOf(lines))
		must(decodeWith(t, properties))
		if got := sent.Load().Get("Authorization") + sent.Load().Get("Target-Sr-Cluster"); got != want {
			t.Errorf("%s: sent %q, want %q", lines, got, want)
		}
	}

	for lines, want := range map[string]string{
		"basic.auth.user.info=secret":                            "it must be user:password",
		"bearer.auth.credentials.source=CUSTOM":                  "must be STATIC_TOKEN",
		"bearer.auth.credentials.source=OAUTHBEARER":             "it needs bearer.auth.",
		"basic.auth.user.info=u:secret bearer.auth.token=secret": "beside basic.auth",
	} {
		_, err := schema.ConfigFromProperties(propertiesOf(lines))
		if !strings.Contains(fmt.Sprint(err), want) || strings.Contains(err.Error(), "=secret") {
			t.Errorf("%s: got %v, want %s", lines, err, want)
		}
	}
}

func propertiesOf(lines string) map[string]string {
	properties := map[string]string{}
	for line := range strings.FieldsSeq(lines) {
		key, value, _ := strings.Cut(line, "=")
		properties[key] = value
	}
	return properties
}

func TestTLS(t *testing.T) {
	authority := certtest.Authority(t, "authority")
	const trust, anyName = "ssl.truststore.certificates", "schema.registry.ssl.endpoint.identification.algorithm"
	loopback := net.IPv4(127, 0, 0, 1)
	for _, c := range []struct {
		address    net.IP
		properties map[string]string
		want       string
	}{
		{loopback, map[string]string{"schema.registry." + trust: authority.CertificatePEM()}, "<nil>"},
		{loopback, map[string]string{trust: authority.CertificatePEM()}, "unknown authority"},
		{net.IPv6loopback, map[string]string{"schema.registry." + trust: authority.CertificatePEM()}, "host names"},
		{net.IPv6loopback, map[string]string{"schema.registry." + trust: authority.CertificatePEM(), anyName: ""}, "<nil>"},
	} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			_, _ = io.WriteString(w, stringReply)
		}))
		server.TLS = authority.Issue(t, "registry", c.address).Server()
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		c.properties[urlKey] = server.URL
		if _, err := decodeWith(t, c.properties); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
		server.Close()
	}
}
