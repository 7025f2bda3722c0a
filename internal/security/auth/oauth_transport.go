package auth

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/kgo-cli/kgo/internal/java/props"
)

// These properties carry what a JVM or the environment says about HTTP to the token endpoint's client. The first is
// librdkafka's.
const (
	httpsCAKey         = "https.ca.location"
	httpsCAPasswordKey = "https.ca.password"
	httpProxyKey       = oauthPrefix + "http.proxy"
	httpsProxyKey      = oauthPrefix + "https.proxy"
	noProxyKey         = oauthPrefix + "no.proxy"
)

// endpointTransport uses the ssl options of the login, and never those for brokers, as in Java.
func endpointTransport(host string, r *props.Reader, options map[string]string) (*http.Transport, error) {
	settings := map[string]string{}
	for key, value := range options {
		settings[strings.TrimPrefix(key, "oauth.")] = value
	}
	login := props.NewReader(settings)
	if !hasTruststore(login) {
		settings["ssl.ca.location"] = r.Get(httpsCAKey)
		settings["ssl.ca.pem"] = r.Get("https.ca.pem")
		settings["ssl.truststore.password"] = r.Get(httpsCAPasswordKey)
	}
	config := TLS(login)
	VerifyAsJava(config, host, SkipsHostnameCheck(settings))

	// Java waits for ever by default. A limit lets a client that runs for long get past one request that hangs.
	var connectTimeout, readTimeout time.Duration
	r.Millis("sasl.login.connect.timeout.ms", &connectTimeout)
	r.Millis("sasl.login.read.timeout.ms", &readTimeout)
	proxies := httpproxy.Config{
		HTTPProxy: r.Get(httpProxyKey), HTTPSProxy: r.Get(httpsProxyKey), NoProxy: r.Get(noProxyKey),
	}
	proxyFor := proxies.ProxyFunc()
	return &http.Transport{
		Proxy:                 func(request *http.Request) (*url.URL, error) { return proxyFor(request.URL) },
		DialContext:           (&net.Dialer{Timeout: cmp.Or(connectTimeout, time.Minute)}).DialContext,
		TLSClientConfig:       config,
		ResponseHeaderTimeout: cmp.Or(readTimeout, 5*time.Minute),
		DisableKeepAlives:     true,
	}, login.Err()
}

// endpointDefaults finds the truststore and the proxies for a token endpoint. The JVM's flags win over the variables.
func endpointDefaults(system map[string]string, getenv func(string) string) map[string]string {
	variable := func(name string) string { return cmp.Or(getenv(name), getenv(strings.ToLower(name))) }
	proxy := func(scheme, port string) string {
		if host := system[scheme+".proxyHost"]; host != "" {
			return "http://" + net.JoinHostPort(host, cmp.Or(system[scheme+".proxyPort"], port))
		}
		return variable(strings.ToUpper(scheme) + "_PROXY")
	}
	return map[string]string{
		httpsCAKey:         system[truststoreFlag],
		httpsCAPasswordKey: system[truststoreFlag+"Password"],
		httpProxyKey:       proxy("http", "80"),
		httpsProxyKey:      proxy("https", "443"),
		noProxyKey:         cmp.Or(strings.ReplaceAll(system["http.nonProxyHosts"], "|", ","), variable("NO_PROXY")),
	}
}
