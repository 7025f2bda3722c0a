package connect_test

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// variables stand in for the environment.
type variables map[string]string

func (v variables) env() *cli.Env {
	return &cli.Env{Getenv: func(name string) string { return v[name] }}
}

// parse returns the cluster that a command line names.
func parse(t *testing.T, env *cli.Env, line ...string) *connect.Cluster {
	t.Helper()
	cluster := &connect.Cluster{Env: env, Controllers: true}
	t.Cleanup(cluster.Close)
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	cluster.AddFlags(flags)
	cluster.AddPropertyFlag(flags)
	kafkatest.Must(t, flags.Parse(line))
	return cluster
}

func save(t *testing.T, text string) (path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "client.properties")
	kafkatest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAFilesAddressWinsOverTheVariable(t *testing.T) {
	staging := save(t, "bootstrap.servers=staging:1")
	for name, test := range map[string]struct {
		file string // in KGO_COMMAND_CONFIG
		line []string
		want string
	}{
		"a file in the variable":     {file: staging, want: "staging:1"},
		"a file in the flag":         {line: []string{"--command-config", staging}, want: "staging:1"},
		"the old key":                {file: save(t, "metadata.broker.list=staging:1"), want: "staging:1"},
		"controllers":                {file: save(t, "bootstrap.controllers=staging:1"), want: "staging:1"},
		"a file without an address":  {file: save(t, "client.id=x"), want: "production:1"},
		"an empty key of a template": {file: save(t, "bootstrap.servers= "), want: "production:1"},
		"the flag above all":         {file: staging, line: []string{"--bootstrap-server", "flag:1"}, want: "flag:1"},
	} {
		env := variables{connect.BootstrapVariable: "production:1", connect.ConfigVariable: test.file}.env()
		config, err := parse(t, env, test.line...).Config(t.Context())
		got := strings.Join(append(config.BootstrapServers, config.BootstrapControllers...), ",")
		if err != nil || got != test.want {
			t.Errorf("%s: got %q, %v, want %s", name, got, err, test.want)
		}
	}
}

func TestDebugLogsRequestsWithoutSecretsOrRecords(t *testing.T) {
	brokers, err := kfake.NewCluster(
		kfake.EnableSASL(), kfake.Superuser("PLAIN", "alice", "hunter2"), kfake.SeedTopics(1, "orders"))
	kafkatest.Must(t, err)
	defer brokers.Close()
	var log bytes.Buffer
	env := variables{connect.BootstrapVariable: brokers.ListenAddrs()[0]}.env()
	env.Debug = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	file := save(t, "security.protocol=SASL_PLAINTEXT\nsasl.mechanism=PLAIN\nsasl.username=alice\nsasl.password=hunter2")

	ctx := kafkatest.Context(t)
	config, err := parse(t, env, "--command-config", file).Producer(ctx, nil)
	kafkatest.Must(t, err)
	producer, err := produce.New(config)
	kafkatest.Must(t, err)
	_, err = producer.SendSync(ctx, produce.Record{Topic: "orders", Value: []byte("a card number")})
	kafkatest.Must(t, err)
	kafkatest.Must(t, producer.Close(ctx))

	for _, want := range []string{"msg=connect", "api=SASLAuthenticate", "api=Produce", "msg=disconnect"} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("%s is missing from:\n%s", want, &log)
		}
	}
	for _, secret := range []string{"hunter2", "card number"} {
		if strings.Contains(log.String(), secret) {
			t.Errorf("%s is in:\n%s", secret, &log)
		}
	}
}
