//go:build kafka

package kafka_test

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/sasl/plain"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/produce"
)

const (
	trust      = "ssl.truststore.location=@/trust.jks\n"
	overSSL    = "security.protocol=SSL\n"
	overSASL   = "security.protocol=SASL_SSL\n" + trust
	plainLogin = "sasl.mechanism=PLAIN\nsasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required "
	oauthLogin = "sasl.mechanism=OAUTHBEARER\n" +
		"sasl.jaas.config=org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule required "
)

func TestSecuredClusters(t *testing.T) {
	t.Parallel()
	needs(t, "3")
	s := startSecured(t)
	t.Run("files", s.testFilesAsPeopleBringThem)
	t.Run("errors", s.testEachFailureHasItsOwnMessage)
	t.Run("check", s.testCheckDoesNotGuessAHiddenSetting)
	t.Run("long", s.testLongRunsAuthenticateAgain)
	t.Run("denied", s.testADeniedBatchMidStream)
}

func (s *secured) testFilesAsPeopleBringThem(t *testing.T) {
	kafkatest.Must(t, os.WriteFile(s.dir+"/password", []byte("wonder\n"), 0o600))
	kafkatest.Must(t, os.WriteFile(s.dir+"/secrets", []byte("store=storepass\n"), 0o600))
	jaasFile := s.file(t, `/* several */ Client { a.B required x="y"; };
		KafkaClient { // the one
		  org.apache.kafka.common.security.scram.ScramLoginModule required username="carol"
		  password="sécret²";
		};`)
	const providers = "org.apache.kafka.common.config.provider."
	for name, c := range map[string]struct{ address, properties, variable string }{
		"Confluent Cloud": {s.saslSSL, "security.protocol=SASL_SSL\n" + plainLogin +
			"username\\='alice' password\\='wonder';\nbasic.auth.user.info=a:b", "SSL_CERT_FILE=" + s.dir + "/ca.pem"},
		"librdkafka": {s.saslSSL, "security.protocol=sasl_ssl\nsasl.mechanisms=SCRAM-SHA-256\nsasl.username=carol\n" +
			"sasl.password=sécret²\nssl.ca.location=@/ca.pem", ""},
		"librdkafka TLS": {s.mutual, "security.protocol=ssl\nssl.ca.location=@/ca.pem\n" +
			"ssl.certificate.location=@/client.pem\nssl.key.location=@/client.key", ""},
		"MSK SCRAM": {s.saslSSL, overSASL + "sasl.mechanism=SCRAM-SHA-512",
			"KAFKA_OPTS=-Xmx1g -Djava.security.auth.login.config=" + jaasFile + " -Da=b"},
		"inline wins": {s.sasl, "security.protocol=SASL_PLAINTEXT\n" + plainLogin +
			"\\\n  username=alice \\\n  password=wonder;", "KAFKA_OPTS=-Djava.security.auth.login.config=/absent"},
		"Event Hubs": {s.saslSSL, overSASL + plainLogin +
			`username="$ConnectionString" password="` + oddPassword + `";`, ""},
		"Aiven": {s.mutual, overSSL + trust + "ssl.truststore.password=trustpass\nssl.keystore.type=PKCS12\n" +
			"ssl.keystore.location=@/client.p12\nssl.keystore.password=storepass", ""},
		"JKS": {s.mutual, overSSL + "ssl.truststore.location=@/really-p12.jks\n" +
			"ssl.truststore.password=trustpass\nssl.keystore.location=@/client.jks\nssl.keystore.password=storepass\n" +
			"ssl.key.password=keypass", ""},
		"one store": {s.mutual, overSSL + "ssl.truststore.location=@/both.p12\nssl.truststore.password=storepass\n" +
			"ssl.keystore.location=@/both.p12\nssl.keystore.password=storepass\nssl.enabled.protocols=TLSv1.2", ""},
		"PEM files": {s.mutual, overSSL +
			"ssl.truststore.location=@/ca.pem\nssl.keystore.location=@/client-all.pem\nssl.key.password=keypass", ""},
		"Helm": {s.mutual, overSSL + "ssl.keystore.location=\nsasl.mechanism=\nssl.key.password=keypass\n" +
			"ssl.truststore.certificates=" + s.inline(t, "ca.pem") +
			"ssl.keystore.certificate.chain=" + s.inline(t, "client.pem") +
			"ssl.keystore.key=" + s.inline(t, "client-3des.key"), ""},
		"any host name": {strings.Replace(s.ssl, "localhost", "127.0.0.1", 1),
			overSSL + trust + "ssl.endpoint.identification.algorithm=", ""},
		"OAuth": {s.saslSSL, overSASL + "sasl.oauthbearer.token.endpoint.url=" + s.tokenURL + "\n" + oauthLogin +
			`clientId="app" clientSecret="appsecret" extension_logicalCluster="a";`, ""},
		"Strimzi": {s.saslSSL, overSASL +
			"sasl.login.callback.handler.class=io.strimzi.kafka.oauth.client.JaasClientOauthLoginCallbackHandler\n" +
			oauthLogin + `oauth.client.id="app" oauth.client.secret="appsecret" oauth.token.endpoint.uri="` + s.tokenURL + `";`,
			""},
		"providers": {s.saslSSL, overSASL + "config.providers=e,f,d\nconfig.providers.e.class=" + providers +
			"EnvVarConfigProvider\nconfig.providers.f.class=" + providers +
			"FileConfigProvider\nconfig.providers.d.class=" + providers +
			"DirectoryConfigProvider\nssl.keystore.location=@/client.p12\nssl.keystore.password=${f:@/secrets:store}\n" +
			plainLogin + `username="${e:WHO}" password="${d:@:password}";`, "WHO=alice"},
	} {
		run := topics.kgo(t, "--list --topic secret --bootstrap-server "+c.address)
		run.Env = append(run.Env, "KGO_COMMAND_CONFIG="+s.file(t, c.properties))
		if c.variable != "" {
			run.Env = append(run.Env, c.variable)
		}
		if run.exit() != 0 || run.stdout.String() != "secret\n" {
			t.Errorf("%s: %s", name, &run.stderr)
		}
	}
	topics.same(t, "--describe --topic secret --bootstrap-server "+s.saslSSL+" --command-config "+s.file(t,
		overSASL+plainLogin+`username="alice" password="wonder";`))
}

func (s *secured) testEachFailureHasItsOwnMessage(t *testing.T) {
	const wrongPassword = `username="alice" password="hunter2";`
	for _, c := range []struct{ address, properties, step, want string }{
		{s.ssl, "", "tls", "expects TLS"},
		{s.plain, overSSL + trust, "tls", "speaks plaintext"},
		{s.sasl, "", "sasl", "requires SASL.*SASL_PLAINTEXT.*PLAIN"},
		{s.saslSSL, overSSL + trust, "sasl", "requires SASL.*SASL_SSL"},
		{s.ssl, overSASL + plainLogin + wrongPassword, "sasl", "does not use SASL"},
		{s.sasl, "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=SCRAM-SHA-256\nsasl.username=a\nsasl.password=hunter2",
			"sasl", "UnsupportedSaslMechanismException.*only .*PLAIN"},
		{s.saslSSL, overSASL + plainLogin + wrongPassword, "sasl",
			"SaslAuthenticationException.*does not accept the credentials"},
		{s.saslSSL, overSASL + "sasl.mechanism=SCRAM-SHA-512\nsasl.username=carol\nsasl.password=hunter2", "sasl",
			"does not accept the credentials"},
		{s.saslSSL, overSASL + "sasl.oauthbearer.token.endpoint.url=" + s.tokenURL + "\n" + oauthLogin +
			`clientId="app" clientSecret="hunter2";`, "sasl", "answers 401 Unauthorized invalid_client"},
		{s.saslSSL, overSASL + oauthLogin + `oauth.access.token="a.b.c";`, "sasl", "does not accept the credentials"},
		{s.ssl, overSSL + "ssl.truststore.location=@/other.pem\nssl.endpoint.identification.algorithm=", "tls",
			`SslAuthenticationException.*unknown authority, "CN=ca"`},
		{strings.Replace(s.ssl, "localhost", "127.0.0.1", 1), overSSL + trust, "tls",
			`host names \[localhost\].*not for 127.0.0.1`},
		{s.mutual, overSSL + trust, "tls", "requires a client certificate"},
		{s.mutual, overSSL + trust + "ssl.keystore.location=@/stranger.p12\nssl.keystore.password=storepass", "tls",
			"does not accept the client certificate"},
		{strings.TrimPrefix(s.tokenURL, "http://"), overSSL + trust, "tls", "does not speak Kafka"},
		{s.far, "default.api.timeout.ms=2000", "tcp", "cluster at " + s.far + " says that broker 1 .*advertised.listeners"},
	} {
		line := " --bootstrap-server " + c.address + " --command-config " + s.file(t, c.properties)
		runs := []*process{groups.kgo(t, "--list"+line), overview.kgo(t, "--diagnose"+line)}
		if c.address != s.far {
			runs = append(runs, producer.kgo(t, "--topic secret"+line).input("a\n"), consumer.kgo(t, "--topic secret"+line))
		}
		for i, run := range runs {
			code := run.exit()
			said := run.stdout.String() + run.stderr.String()
			if code != 1 || !regexp.MustCompile(c.want).MatchString(said) || strings.Contains(said, "hunter2") ||
				strings.Contains(said, "TimeoutException") != (c.address == s.far && i == 0) ||
				i == 1 && !strings.Contains(said, "step "+c.step) {
				t.Errorf("%v: want %q at the step %s, got exit code %d and %s", run.Args, c.want, c.step, code, said)
			}
		}
	}
}

// The broker ends sessions after two seconds, and tokens last four. Without retries, a cut connection would show.
func (s *secured) testLongRunsAuthenticateAgain(t *testing.T) {
	before := s.tokens.Load()
	line := " --topic secret --bootstrap-server " + s.saslSSL + " --command-config " +
		s.file(t, overSASL+"sasl.oauthbearer.token.endpoint.url="+s.tokenURL+"\n"+oauthLogin+
			`clientId="app" clientSecret="appsecret";`)
	reader := consumer.kgo(t, "--group long --from-beginning --max-messages 3000"+line)
	reader.start()
	perfProducer.kgo(t, "--num-records 3000 --throughput 500 --record-size 1 --command-property retries=0"+line).output()
	if read := strings.Count(reader.output(), "\n"); read != 3000 || s.tokens.Load()-before < 4 {
		t.Errorf("%d records with %d tokens", read, s.tokens.Load()-before)
	}
}

// The right to write is taken away under a running producer, and given back.
func (s *secured) testADeniedBatchMidStream(t *testing.T) {
	kafkatest.CreateTopic(t, []string{s.plain}, admin.NewTopic{Name: "denied"})
	config := produce.DefaultConfig(s.sasl)
	config.Client.SASL = plain.Mechanism{Username: "alice", Password: "wonder"}
	alice := &sender{newProducer(t, config), kafkatest.NewHistory(), t, "denied"}
	rule := func(change string) { acls.java(t, change+" --topic denied --bootstrap-server "+s.plain).output() }
	sendUntil := func(what string, outcome produce.Outcome) {
		before := len(alice.Results(outcome))
		kafkatest.Eventually(t, what, func() bool {
			alice.send(10, nil)
			_ = alice.Flush(kafkatest.Context(t)) // The history has the failures.
			return len(alice.Results(outcome)) >= before+10
		})
	}

	alice.settle(10, nil)
	rule("--add --allow-principal User:alice --operation Describe")
	sendUntil("a batch is denied", produce.NotWritten)
	rule("--add --allow-principal User:alice --operation Write")
	sendUntil("sending resumes", produce.Acknowledged)
	kafkatest.Must(t, alice.Check(kafkatest.Log(t, []string{s.plain}, "denied")))
	denial := alice.Results(produce.NotWritten)[0].Err
	if !errors.Is(denial, kafka.TopicAuthorizationFailed) || len(alice.Results(produce.Unknown)) > 0 {
		t.Error(denial, alice.Results(produce.Unknown))
	}
}
