package auth_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// secret is in every wrong password, so that a message can be searched for it.
const secret = "hunter2"

// resolve reads properties as a command does. Each variable is NAME=value.
func resolve(t *testing.T, text string, variables ...string) (client.Properties, error) {
	t.Helper()
	properties, err := client.ReadProperties(strings.NewReader(text))
	kafkatest.Must(t, err)
	environment := map[string]string{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		environment[name] = value
	}
	return properties.Resolve(func(name string) string { return environment[name] })
}

func configure(t *testing.T, text string, variables ...string) (client.Config, error) {
	t.Helper()
	properties, err := resolve(t, text, variables...)
	if err != nil {
		return client.Config{}, err
	}
	return client.ConfigFromProperties(properties)
}

func connect(t *testing.T, address, text string, variables ...string) error {
	t.Helper()
	config, err := configure(t, "bootstrap.servers="+address+"\n"+text, variables...)
	if err != nil {
		return err
	}
	_, err = admin.New(kafkatest.Client(t, config)).ListTopics(t.Context())
	return err
}

// expect wants no error if want is empty, and otherwise one that has want in it and no secret.
func expect(t *testing.T, what string, err error, want string) {
	t.Helper()
	said := fmt.Sprint(err)
	if (err == nil) != (want == "") || !strings.Contains(said, want) || strings.Contains(said, secret) {
		t.Errorf("%s: want %q, got %v", what, want, err)
	}
}

func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	kafkatest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func broker(t *testing.T, options ...kfake.Opt) (address string) {
	t.Helper()
	cluster, err := kfake.NewCluster(append(options, kfake.NumBrokers(1))...)
	kafkatest.Must(t, err)
	t.Cleanup(cluster.Close)
	return cluster.ListenAddrs()[0]
}

func login(mechanism, options string) string {
	return "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=" + mechanism +
		"\nsasl.jaas.config=a.LoginModule required " + options + ";\n"
}

func TestPasswordsFromEachSource(t *testing.T) {
	address := broker(t, kfake.EnableSASL(), kfake.Superuser("PLAIN", "alice", "wonder"),
		kfake.Superuser("SCRAM-SHA-256", "a=b,c", "sécret²"), kfake.Superuser("SCRAM-SHA-512", "bob", "builder"))
	const plain = "security.protocol=sasl_plaintext\nsasl.mechanisms=plain\n"
	const provider = "config.providers=p\nconfig.providers.p.class=org.apache.kafka.common.config.provider."
	jaasFile := saved(t, `KafkaClient { a.B required username="alice" password="wonder"; };`)
	alice := func(password string) string { return login("PLAIN", `username=alice password="`+password+`"`) }
	for _, c := range []struct{ properties, variable string }{
		{properties: alice("wonder")},
		{properties: login("SCRAM-SHA-256", `username="a=b,c" password="sécret²"`)},
		{properties: login("SCRAM-SHA-512", `username=bob password=builder`)},
		{properties: plain + "sasl.username=alice\nsasl.password=wonder"},
		{properties: plain, variable: "KAFKA_OPTS=-Xmx1g -Djava.security.auth.login.config=" + jaasFile},
		{properties: alice("wonder"), variable: "KAFKA_OPTS=-Djava.security.auth.login.config=absent"},
		{properties: alice("${p:WORD}") + provider + "EnvVarConfigProvider", variable: "WORD=wonder"},
		{properties: alice("${p:"+saved(t, "word=wonder")+":word}") + provider + "FileConfigProvider"},
		{properties: alice("${p:"+filepath.Dir(saved(t, "wonder\n"))+":file}") + provider + "DirectoryConfigProvider"},
	} {
		expect(t, c.properties, connect(t, address, c.properties, c.variable), "")
	}
}

func TestSettingsThatCannotBeHonouredAreNamed(t *testing.T) {
	const credentials = "username=a password=" + secret
	const ssl = "security.protocol=SSL\n"
	for text, want := range map[string]string{
		login("PLAIN", "username=a"):                         "needs a username and a password",
		login("PLAIN", credentials+" tokenauth=true"):        "needs SCRAM",
		login("PLAIN", credentials) + "sasl.login.class=a.B": "sasl.login.class",
		login("DIGEST-MD5", credentials):                     "DIGEST-MD5 is not",
		login("OAUTHBEARER", "clientSecret="+secret):         "needs a URL",
		login("OAUTHBEARER", "oauth.refresh.token="+secret):  "oauth.refresh.token",
		ssl + "ssl.enabled.protocols=TLSv1":                  "only TLSv1.2 and TLSv1.3",
		ssl + "ssl.cipher.suites=RC4":                        "none of RC4",
		ssl + "ssl.crl.location=a":                           "revocation lists",
		ssl + "ssl.truststore.location=absent":               "absent",
		ssl + "ssl.keystore.location=-----BEGIN " + secret:   "must name a file",
	} {
		_, err := configure(t, text)
		expect(t, text, err, want)
	}
}
