//go:build kafka

package kafka_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/kdctest"
)

const krb5Module = "com.sun.security.auth.module.Krb5LoginModule required "

// It is not parallel, because the broker learns of the KDC through the environment.
func TestKerberos(t *testing.T) {
	if testing.Short() {
		t.Skip("starts a broker of its own")
	}
	needs(t, "3")
	kdc := kdctest.Start(t, "KGO.TEST")
	confFlag := "-XX:TieredStopAtLevel=1 -Djava.security.krb5.conf=" + kdc.Conf
	t.Setenv("KAFKA_OPTS", confFlag)
	plain, secured := startKerberized(t, kdc.Add("kafka/localhost"))
	kdc.Add("other/localhost")
	alice := kdc.Add("alice", "+requires_preauth")
	topics.kgo(t, "--create --topic secret --partitions 1 --bootstrap-server "+plain).output()
	topics.kgo(t, "--create --topic hidden --partitions 1 --bootstrap-server "+plain).output()
	acls.kgo(t, "--add --allow-principal User:alice --topic secret --group * --bootstrap-server "+plain).output()

	keytabLogin := fmt.Sprintf(krb5Module+`useKeyTab=true storeKey=true keyTab=%q principal="alice@KGO.TEST";`, alice)
	const named = "sasl.kerberos.service.name=kafka\n"
	flags := func(address, properties string) string {
		return " --bootstrap-server " + address +
			" --command-config " + saved(t, "security.protocol=SASL_PLAINTEXT\n"+properties)
	}
	with := func(run *process, variables ...string) *process {
		run.Env = append(append(run.Env, "KAFKA_OPTS="+confFlag), variables...)
		return run
	}

	jaasFile := saved(t, "KafkaClient {\n  "+keytabLogin+"\n};\n")
	cache := "KRB5CCNAME=FILE:" + kdc.Kinit("alice", alice)
	for _, c := range []struct {
		address, properties, variable string
		isJavas                       bool
	}{
		{secured, named + "sasl.jaas.config=" + keytabLogin, "", true},
		{secured, named + "sasl.jaas.config=" + krb5Module + "useTicketCache=true;", cache, true},
		{secured, named, "KAFKA_OPTS=" + confFlag + " -Djava.security.auth.login.config=" + jaasFile, true},
		{strings.Replace(secured, "localhost", "127.0.0.1", 1), named + "sasl.jaas.config=" + keytabLogin, "", true},
		{secured, "sasl.mechanisms=GSSAPI\nsasl.kerberos.principal=alice\nsasl.kerberos.keytab=" + alice, "", false},
	} {
		line := "--list" + flags(c.address, c.properties)
		runs := []*process{topics.kgo(t, line)}
		if c.isJavas {
			runs = append(runs, topics.java(t, line))
		}
		for _, run := range runs {
			if c.variable == "" {
				with(run)
			} else {
				with(run, c.variable)
			}
			if listed := run.output(); listed != "secret\n" {
				t.Errorf("%v lists %q", run.Args, listed)
			}
		}
	}

	// The broker ends sessions after two seconds. Without retries, a cut connection would show.
	line := " --topic secret" + flags(secured, "sasl.jaas.config="+keytabLogin)
	with(perfProducer.kgo(t, "--num-records 500 --throughput 100 --record-size 1 --command-property retries=0"+line)).
		output()
	if read := with(consumer.kgo(t, "--from-beginning --until-end --group g"+line)).output(); len(read) != 2*500 {
		t.Errorf("%d bytes were read", len(read))
	}

	fails := func(properties, want string) {
		t.Helper()
		run := with(topics.kgo(t, "--list"+flags(secured, properties)))
		if run.exit() != 1 || !strings.Contains(run.stderr.String(), want) {
			t.Errorf("want %q, got %s", want, &run.stderr)
		}
	}
	login := "sasl.jaas.config=" + keytabLogin + "\n"
	fails(login+"sasl.kerberos.service.name=kafak", "knows no service kafak/localhost@KGO.TEST")
	fails(login+"sasl.kerberos.service.name=other", "the ticket is for other/localhost@KGO.TEST; check")
	fails(strings.Replace(login, alice, alice+".absent", 1), ".absent does not exist")
	kdc.Restart("+10m")
	fails(login, "clock skew")
}

// startKerberized starts a broker on which everybody may do everything at plain, and ACLs hold at secured.
func startKerberized(t *testing.T, keytab string) (plain, secured string) {
	stop, err := cluster.StartBeside(t.Context(), filepath.Join(t.TempDir(), "broker"), func(port int) []string {
		plain = fmt.Sprint("localhost:", port)
		secured = fmt.Sprint("localhost:", port+1)
		return []string{
			fmt.Sprintf("listeners=PLAINTEXT://127.0.0.1:%d,SASL_PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d",
				port, port+1, port-1),
			"advertised.listeners=PLAINTEXT://" + plain + ",SASL_PLAINTEXT://" + secured,
			"listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT",
			"sasl.enabled.mechanisms=GSSAPI", "sasl.kerberos.service.name=kafka",
			"listener.name.sasl_plaintext.gssapi.sasl.jaas.config=" + krb5Module +
				fmt.Sprintf(`useKeyTab=true storeKey=true keyTab=%q principal="kafka/localhost@KGO.TEST";`, keytab),
			"connections.max.reauth.ms=2000", "connection.failed.authentication.delay.ms=0",
			"authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer", "super.users=User:ANONYMOUS",
		}
	})
	t.Cleanup(func() { kafkatest.Must(t, stop()) })
	kafkatest.Must(t, err)
	return plain, secured
}
