package connect_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

// withContexts has the contexts prod, which is current, and staging. Each one's password is its name.
func withContexts(t *testing.T, more variables) variables {
	v := variables{"XDG_CONFIG_HOME": t.TempDir()}
	maps.Copy(v, more)
	store := contextfile.Open(v.env().Getenv)
	for _, name := range []string{"prod", "staging"} {
		properties := client.Properties{"bootstrap.servers": name + ":1", "sasl.password": name}
		kafkatest.Must(t, store.Save(contextfile.Context{Name: name, Properties: properties}))
	}
	kafkatest.Must(t, store.Use("prod"))
	return v
}

// whereTo is the address and the password that would be sent there, or else the error.
func whereTo(t *testing.T, cluster *connect.Cluster) string {
	properties, err := cluster.Properties(t.Context(), nil)
	if err != nil {
		return err.Error()
	}
	login := properties["sasl.password"] + properties["sasl.jaas.config"]
	return fmt.Sprintf("%s as %q", contextfile.AddressIn(properties), login)
}

func TestAContextsCredentialsGoOnlyToItsOwnAddress(t *testing.T) {
	const server, config, named = connect.BootstrapVariable, connect.ConfigVariable, connect.ContextVariable
	addressed := save(t, "bootstrap.servers=file:1\nsasl.password=file")
	tuning := save(t, "bootstrap.servers=\nlinger.ms=5")
	for _, test := range []struct {
		variables  variables
		line, want string
		asJavaTool bool
	}{
		{want: `prod:1 as "prod"`},
		{line: "--context staging", want: `staging:1 as "staging"`},
		{variables: variables{named: "staging"}, want: `staging:1 as "staging"`},
		{variables: variables{named: "staging"}, line: "--context prod", want: `prod:1 as "prod"`},
		{line: "--command-property linger.ms=5", want: `prod:1 as "prod"`},
		{line: "--context staging --command-config " + tuning, want: `staging:1 as "staging"`},
		{variables: variables{server: "var:1", config: addressed}, line: "--context prod", want: `prod:1 as "prod"`},

		{line: "--bootstrap-server flag:1", want: `flag:1 as ""`},
		{line: "--bootstrap-controller flag:1", want: `flag:1 as ""`},
		{line: "--command-property bootstrap.servers=flag:1", want: `flag:1 as ""`},
		{line: "--command-config " + addressed, want: `file:1 as "file"`},
		{variables: variables{server: "var:1"}, want: `var:1 as ""`},
		{variables: variables{config: addressed}, want: `file:1 as "file"`},
		{variables: variables{named: "staging"}, line: "--bootstrap-server flag:1", want: `flag:1 as ""`},
		{variables: variables{named: "staging", server: "var:1"}, line: "--bootstrap-server f:1", want: `f:1 as ""`},

		{line: "--command-config " + tuning, want: "--bootstrap-server is required"},
		{variables: variables{config: tuning}, want: "--bootstrap-server is required"},
		{line: "--bootstrap-server=", want: "--bootstrap-server is required"},
		{line: "--command-config=", want: "--bootstrap-server is required"},
		{line: "--context=", want: `"" cannot name a context`},
		{asJavaTool: true, want: "--bootstrap-server is required"},
		{asJavaTool: true, variables: variables{named: "staging"}, want: `staging:1 as "staging"`},

		{line: "--context prod --bootstrap-server flag:1", want: "cannot be used with --bootstrap-server"},
		{line: "--context prod --bootstrap-controller flag:1", want: "cannot be used with --bootstrap-controller"},
		{line: "--context prod --zookeeper flag:1", want: "cannot be used with --zookeeper"},
		{line: "--context prod --command-config " + addressed, want: "cannot be used with the property"},
		{line: "--context prod --command-property metadata.broker.list=f:1", want: "cannot be used with the property"},
		{variables: variables{named: "staging", server: "var:1"}, want: "KGO_CONTEXT and KGO_BOOTSTRAP_SERVER are both"},
		{variables: variables{named: "staging", config: addressed}, want: "KGO_CONTEXT and KGO_COMMAND_CONFIG are both"},
		{line: "--context stagin", want: "did you mean staging?"},
		{variables: variables{named: "../prod"}, want: "cannot name a context"},
	} {
		env := withContexts(t, test.variables).env()
		env.AsJavaTool = test.asJavaTool
		if got := whereTo(t, parse(t, env, strings.Fields(test.line)...)); !strings.Contains(got, test.want) {
			t.Errorf("%v %s: got %s, want %s", test.variables, test.line, got, test.want)
		}
	}
}

func TestATargetHasCredentialsOfItsOwn(t *testing.T) {
	jaas := save(t, `KafkaClient { org.apache.kafka.common.security.plain.PlainLoginModule required password="x"; };`)
	ofSource := variables{
		connect.BootstrapVariable: "var:1", connect.ConfigVariable: save(t, "sasl.password=var"),
		"KAFKA_OPTS": "-Djava.security.auth.login.config=" + jaas,
	}
	sasl := save(t, "security.protocol=SASL_PLAINTEXT")
	for _, test := range []struct {
		variables  variables
		line, want string
	}{
		{want: `prod:1 as "prod"`},
		{line: "--to-command-property linger.ms=5", want: `prod:1 as "prod"`},
		{variables: ofSource, want: `var:1 as "var"`},
		{line: "--to-context staging", want: `staging:1 as "staging"`},
		{line: "--to-bootstrap-server to:1", want: `to:1 as ""`},
		{line: "--to-command-property bootstrap.servers=to:1", want: `to:1 as ""`},
		{variables: ofSource, line: "--to-bootstrap-server to:1 --to-command-config " + sasl, want: `to:1 as ""`},
		{line: "--to-command-config " + save(t, "bootstrap.servers=to:1\nsasl.password=to"), want: `to:1 as "to"`},
		{variables: ofSource, line: "--to-command-config " + sasl, want: "--to-bootstrap-server is required"},
		{line: "--to-bootstrap-server=", want: "--to-bootstrap-server is required"},
		{line: "--to-context=", want: "cannot name a context"},
		{line: "--to-context prod --to-bootstrap-server to:1", want: "cannot be used with --to-bootstrap-server"},
	} {
		source := &connect.Cluster{Env: withContexts(t, test.variables).env()}
		flags := pflag.NewFlagSet("", pflag.ContinueOnError)
		source.AddFlags(flags)
		target := source.AddTarget(flags)
		kafkatest.Must(t, flags.Parse(strings.Fields(test.line)))
		if got := whereTo(t, target); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s, want %s", test.line, got, test.want)
		}
		if got := whereTo(t, source); got != `prod:1 as "prod"` && got != `var:1 as "var"` {
			t.Errorf("%s: the source is %s", test.line, got)
		}
	}
}
