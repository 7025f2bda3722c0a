package cmd

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

// fixtureFiles are in $WORK for the lines of testdata/guard.txt.
func fixtureFiles() map[string]string {
	return map[string]string{
		"plan.json":           `{"partitions":[{"topic":"orders","partition":0,"replicas":[1,2]}]}`,
		"delete-records.json": `{"partitions":[{"topic":"orders","partition":0,"offset":1}]}`,
	}
}

// onlyReads tells a harmless request by its name and content. It does not use the table of messages, which is what
// it checks.
func onlyReads(request kmsg.Request) bool {
	if metadata, ok := request.(*kmsg.MetadataRequest); ok {
		return !metadata.AllowAutoTopicCreation || len(metadata.Topics) == 0
	}
	if validates := reflect.ValueOf(request).Elem().FieldByName("ValidateOnly"); validates.IsValid() {
		return validates.Bool()
	}
	const readers = `^(Describe|List|SASL)|Describe$|^(Fetch|OffsetFetch|OffsetForLeaderEpoch|FindCoordinator|ApiVersions)$`
	return regexp.MustCompile(readers).MatchString(kmsg.NameForKey(request.Key()))
}

// guarded is a cluster that the context prod protects. Commands reach it by another address than the context's, so
// only its id can protect it. It is kfake without the sandbox's gate, and so has ACLs, quotas and share groups.
type guarded struct {
	t         *testing.T
	proxy     *kafkatest.Proxy
	work      string
	variables map[string]string

	mu      sync.Mutex
	changes []string // the names of those that arrived
	// onChange, if set, is called when one does.
	onChange func()
}

func newGuarded(t *testing.T, protect contextfile.Protection) *guarded {
	brokers, err := kfake.NewCluster(kfake.ClusterID("prod-id"), kfake.SeedTopics(3, "orders"),
		kfake.AllowAutoTopicCreation())
	kafkatest.Must(t, err)
	t.Cleanup(brokers.Close)

	g := &guarded{t: t, proxy: kafkatest.NewProxy(t, brokers.ListenAddrs()), work: t.TempDir()}
	fill(t, brokers.ListenAddrs(), g.work)
	g.proxy.Watch(g.watch)
	g.variables = map[string]string{"XDG_CONFIG_HOME": g.work, connect.BootstrapVariable: g.proxy.Addresses[0]}
	kafkatest.Must(t, contextfile.Open(g.getenv).Save(contextfile.Context{
		Name: "prod", Protect: protect, ClusterID: "prod-id",
		Properties: client.Properties{"bootstrap.servers": g.proxy.Addresses[1]},
	}))
	for name, text := range fixtureFiles() {
		kafkatest.Must(t, os.WriteFile(filepath.Join(g.work, name), []byte(text), 0o600))
	}
	return g
}

// fill gives the cluster what the commands can destroy.
func fill(t *testing.T, addresses []string, work string) {
	kafkatest.Fill(t, addresses, "orders", 3, 2)
	unprotected := &guarded{t: t, work: work, variables: map[string]string{connect.BootstrapVariable: addresses[0]}}
	for _, line := range []string{
		"groups --reset-offsets --group billing --topic orders --to-latest --execute",
		"configs --alter --user alice --add-config SCRAM-SHA-256=[password=secret]",
		"acls --add --allow-principal User:alice --operation Read --topic orders",
		"backup --topic orders --dir $WORK/backup",
	} {
		if code, printed := unprotected.run(t.Context(), line); code != 0 {
			t.Fatalf("%s: %s", line, printed)
		}
	}
}

func (g *guarded) getenv(name string) string { return g.variables[name] }

func (g *guarded) watch(request kmsg.Request) {
	if onlyReads(request) {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.changes = append(g.changes, kmsg.NameForKey(request.Key()))
	if g.onChange != nil {
		g.onChange()
	}
}

func (g *guarded) arrived() []string {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Clone(g.changes)
}

// lockedBuffer takes both of a command's streams.
type lockedBuffer struct {
	mu sync.Mutex
	bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.Buffer.Write(data)
}

func (b *lockedBuffer) WriteString(text string) (int, error) { return b.Write([]byte(text)) }

// run runs a command line in this process, without a terminal.
func (g *guarded) run(ctx context.Context, line string) (code int, printed string) {
	var both lockedBuffer
	env := &cli.Env{
		Printer: output.Printer{Out: bufio.NewWriter(&both), Stdout: &both, Stderr: &both, Now: time.Now},
		Stdin:   strings.NewReader("a record\n"), Getenv: g.getenv,
	}
	env.Out = env.Printer.Out
	args := output.Map(strings.Fields(line), func(word string) string { return strings.ReplaceAll(word, "$WORK", g.work) })
	code = cli.Execute(ctx, newRoot(env), args, env)
	return code, both.String()
}

// runUntilAChange interrupts a command when its first change arrives, and reports whether one did.
func (g *guarded) runUntilAChange(line string) (changed bool, printed string) {
	ctx, interrupt := context.WithCancel(kafkatest.Context(g.t))
	defer interrupt()
	g.mu.Lock()
	g.onChange = interrupt
	g.mu.Unlock()
	_, printed = g.run(ctx, line)
	return len(g.arrived()) > 0, printed
}
