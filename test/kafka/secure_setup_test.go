//go:build kafka

package kafka_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

// makeStores leaves, in the current folder, an authority and what it signed in every format. The broker's
// certificate has a CN and no other name.
const makeStores = `set -e
kt() { keytool -J-XX:TieredStopAtLevel=1 -noprompt "$@"; }
for ca in ca other; do
  openssl req -x509 -newkey rsa:2048 -nodes -keyout $ca.key -out $ca.pem -subj /CN=$ca -days 2
done
sign() {
  openssl req -newkey rsa:2048 -nodes -keyout $1.key -subj /CN=$2 |
    openssl x509 -req -CA $3.pem -CAkey $3.key -days 2 -set_serial $RANDOM -out $1.pem
  openssl pkcs12 -export -in $1.pem -inkey $1.key -certfile $3.pem -name $1 -passout pass:storepass -out $1.p12
}
sign broker localhost ca; sign client client ca; sign stranger stranger other
kt -importcert -file ca.pem -alias ca -keystore trust.jks -storetype JKS -storepass trustpass
kt -importcert -file ca.pem -alias ca -keystore really-p12.jks -storetype PKCS12 -storepass trustpass
kt -importkeystore -srckeystore client.p12 -srcstorepass storepass -srcalias client \
  -destkeystore client.jks -deststoretype JKS -deststorepass storepass -destkeypass keypass
kt -importkeystore -srckeystore client.p12 -srcstorepass storepass \
  -destkeystore both.p12 -deststoretype PKCS12 -deststorepass storepass
kt -importcert -file ca.pem -alias ca -keystore both.p12 -storepass storepass
openssl pkcs8 -topk8 -in client.key -v1 PBE-SHA1-3DES -passout pass:keypass -out client-3des.key
openssl pkcs8 -topk8 -in client.key -v2 aes-256-cbc -passout pass:keypass -out client-aes.key
cat client-aes.key client.pem > client-all.pem
`

// oddPassword is shaped like Azure's.
const oddPassword = "Endpoint=sb://x.example/;SharedAccessKey=a+b/c="

// secured is a broker with a listener for each security protocol, and a token endpoint.
type secured struct {
	dir                                    string
	plain, ssl, mutual, sasl, saslSSL, far string
	tokenURL                               string
	tokens                                 atomic.Int64
}

func startSecured(t *testing.T) *secured {
	s := &secured{dir: t.TempDir()}
	script := exec.Command("bash", "-c", makeStores)
	script.Dir = s.dir
	if out, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	endpoint := httptest.NewServer(http.HandlerFunc(s.issueToken))
	t.Cleanup(endpoint.Close)
	s.tokenURL = endpoint.URL

	stop, err := cluster.StartBeside(t.Context(), filepath.Join(s.dir, "broker"), s.settings)
	t.Cleanup(func() { kafkatest.Must(t, stop()) })
	kafkatest.Must(t, err)
	topics.kgo(t, "--create --topic secret --bootstrap-server "+s.plain).output()
	for _, mechanism := range []string{"SCRAM-SHA-256", "SCRAM-SHA-512"} {
		configs.kgo(t, "--alter --user carol --add-config "+mechanism+"=[password=sécret²]"+
			" --bootstrap-server "+s.plain).output()
	}
	return s
}

func (s *secured) settings(port int) []string {
	var listeners []string
	names := []string{"PLAINTEXT", "SSL", "MUTUAL", "SASL_PLAINTEXT", "SASL_SSL", "FAR"}
	for i, address := range []*string{&s.plain, &s.ssl, &s.mutual, &s.sasl, &s.saslSSL, &s.far} {
		*address = fmt.Sprint("localhost:", port+i)
		listeners = append(listeners, fmt.Sprintf("%s://127.0.0.1:%d", names[i], port+i))
	}
	advertise := strings.NewReplacer("127.0.0.1", "localhost", fmt.Sprint(":", port+5), fmt.Sprint(":", port+6))
	advertised := advertise.Replace(strings.Join(listeners, ","))
	settings := []string{
		fmt.Sprintf("listeners=%s,CONTROLLER://127.0.0.1:%d", strings.Join(listeners, ","), port-1),
		"advertised.listeners=" + advertised,
		"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,FAR:PLAINTEXT,SSL:SSL,MUTUAL:SSL," +
			"SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL",
		"ssl.keystore.location=" + s.dir + "/broker.p12", "ssl.keystore.type=PKCS12", "ssl.keystore.password=storepass",
		"ssl.truststore.location=" + s.dir + "/trust.jks", "listener.name.mutual.ssl.client.auth=required",
		"sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
		"listener.name.sasl_plaintext.sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512",
		"connections.max.reauth.ms=2000", "connection.failed.authentication.delay.ms=0",
		"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
		"allow.everyone.if.no.acl.found=true", "super.users=User:ANONYMOUS",
	}
	const modules = "org.apache.kafka.common.security."
	for _, listener := range []string{"sasl_plaintext", "sasl_ssl"} {
		for mechanism, login := range map[string]string{
			"plain":         `plain.PlainLoginModule required user_alice="wonder" user_$ConnectionString="` + oddPassword + `";`,
			"scram-sha-256": "scram.ScramLoginModule required;", "scram-sha-512": "scram.ScramLoginModule required;",
			"oauthbearer": `oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";`,
		} {
			settings = append(settings, "listener.name."+listener+"."+mechanism+".sasl.jaas.config="+modules+login)
		}
	}
	return settings
}

// issueToken gives out the unsigned tokens that a broker takes by default, for four seconds each.
func (s *secured) issueToken(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	id, secret, _ := r.BasicAuth()
	if id != "app" || secret != "appsecret" || r.FormValue("grant_type") != "client_credentials" {
		w.WriteHeader(http.StatusUnauthorized)
		_, _ = fmt.Fprintf(w, `{"error":"invalid_client","error_description":%q}`, r.Form.Encode())
		return
	}
	s.tokens.Add(1)
	part := base64.RawURLEncoding.EncodeToString
	now := float64(time.Now().UnixMilli()) / 1000
	_, _ = fmt.Fprintf(w, `{"expires_in":4,"access_token":"%s.%s."}`, part([]byte(`{"alg":"none"}`)),
		part(fmt.Appendf(nil, `{"sub":"app","iat":%.3f,"exp":%.3f}`, now-1, now+4)))
}

// file saves text, in which @ is the folder of the stores.
func (s *secured) file(t *testing.T, text string) string {
	return saved(t, strings.ReplaceAll(text, "@", s.dir))
}

// inline is a PEM file as a property's value, with its line breaks lost to continuations.
func (s *secured) inline(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(s.dir, name))
	kafkatest.Must(t, err)
	return strings.ReplaceAll(strings.TrimSpace(string(text)), "\n", " \\\n  ") + "\n"
}
