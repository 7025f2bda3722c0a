package cmd

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
)

// fixtureFiles are in $WORK for the lines of testdata/guard.txt.
func fixtureFiles() map[string]string {
	return map[string]string{
		"plan.json":           `{"partitions":[{"topic":"orders","partition":0,"replicas":[1,2]}]}`,
		"delete-records.json": `{"partitions":[{"topic":"orders","partition":0,"offset":1}]}`,
		"new.yaml":            "version: 1\ntopics: [{name: new, partitions: 1, replication_factor: 1}]",
		"nothing.yaml":        "version: 1\ntopics: [{name: orders}]",
		"order.avsc":          `"string"`,
		"controller.properties": "node.id=4\nprocess.roles=controller\nlog.dirs=$WORK\n" +
			"controller.listener.names=CONTROLLER\nlisteners=CONTROLLER://127.0.0.1:1",
		"meta.properties": "version=1\nnode.id=4\ncluster.id=prod-id\ndirectory.id=AQEBAQEBAQEBAQEBAQEBAQ",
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
	name := kmsg.NameForKey(request.Key())
	others := []string{"Fetch", "OffsetFetch", "OffsetForLeaderEpoch", "FindCoordinator", "ApiVersions"}
	return strings.Contains(name, "Describe") || strings.HasPrefix(name, "List") || strings.HasPrefix(name, "SASL") ||
		slices.Contains(others, name)
}

// fixture is a cluster and a schema registry with things to destroy. The cluster is kfake without the sandbox's gate,
// and so has ACLs, quotas and share groups.
type fixture struct {
	brokers        []string
	registry, work string
}

func newFixture(t *testing.T) fixture {
	brokers, err := kfake.NewCluster(kfake.ClusterID("prod-id"), kfake.SeedTopics(3, "orders", "payments"),
		kfake.AllowAutoTopicCreation())
	kafkatest.Must(t, err)
	t.Cleanup(brokers.Close)
	registry, err := sandbox.StartRegistry(0)
	kafkatest.Must(t, err)
	t.Cleanup(registry.Close)
	f := fixture{brokers: brokers.ListenAddrs(), registry: registry.URL, work: t.TempDir()}

	for name, text := range fixtureFiles() {
		text = strings.ReplaceAll(text, "$WORK", filepath.ToSlash(f.work))
		kafkatest.Must(t, os.WriteFile(filepath.Join(f.work, name), []byte(text), 0o600))
	}
	kafkatest.Fill(t, f.brokers, "orders", 3, 2)
	checkout := kafkatest.Peer(t, f.brokers, kgo.TransactionalID("checkout"), kgo.TransactionTimeout(10*time.Minute),
		kgo.RecordPartitioner(kgo.ManualPartitioner()))
	kafkatest.Must(t, checkout.BeginTransaction())
	kafkatest.Must(t, checkout.ProduceSync(t.Context(), &kgo.Record{Topic: "payments"}).FirstErr())
	variables := map[string]string{connect.BootstrapVariable: f.brokers[0], connect.RegistryVariable: f.registry}
	unprotected := &guarded{fixture: f, variables: variables}
	for _, line := range []string{
		"groups --reset-offsets --group billing --topic orders --to-latest --execute",
		"share-groups --reset-offsets --group workers --topic orders --to-latest --execute",
		"client-metrics --alter --name all --metrics *",
		"configs --alter --user alice --add-config SCRAM-SHA-256=[password=secret]",
		"acls --add --allow-principal User:alice --operation Read --topic orders",
		"backup --topic orders --dir $WORK/backup",
		"schemas --register --subject orders-value --file $WORK/order.avsc",
	} {
		if code, printed := unprotected.run(t.Context(), line); code != 0 {
			t.Fatalf("%s: %s", line, printed)
		}
	}
	return f
}

// guarded is a fixture behind proxies that notice each change, which the context prod protects. Commands reach the
// cluster by another address than the context's, so only its id can protect it.
type guarded struct {
	fixture
	t         *testing.T
	proxy     *kafkatest.Proxy
	variables map[string]string

	mu      sync.Mutex
	changes []string // the names of those that arrived
	// onChange, if set, is called when one does.
	onChange func()
}

func (f fixture) guard(t *testing.T, protect contextfile.Protection) *guarded {
	g := &guarded{fixture: f, t: t, proxy: kafkatest.NewProxy(t, f.brokers)}
	g.proxy.Watch(func(request kmsg.Request) {
		if !onlyReads(request) {
			g.note(kmsg.NameForKey(request.Key()))
		}
	})
	target, err := url.Parse(f.registry)
	kafkatest.Must(t, err)
	registry := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		registers := r.In.Method == http.MethodPost && path.Base(r.In.URL.Path) == "versions" &&
			strings.HasPrefix(r.In.URL.Path, "/subjects/")
		if registers || r.In.Method == http.MethodPut || r.In.Method == http.MethodDelete {
			g.note(r.In.Method + " " + r.In.URL.Path)
		}
	}, ErrorLog: log.New(io.Discard, "", 0)})
	t.Cleanup(registry.Close)

	g.variables = map[string]string{
		"XDG_CONFIG_HOME":         t.TempDir(),
		connect.BootstrapVariable: g.proxy.Addresses[0],
		connect.RegistryVariable:  registry.URL,
	}
	kafkatest.Must(t, contextfile.Open(g.getenv).Save(contextfile.Context{
		Name: "prod", Protect: protect, ClusterID: "prod-id",
		Properties: client.Properties{"bootstrap.servers": g.proxy.Addresses[1], "schema.registry.url": registry.URL},
	}))
	return g
}

func (g *guarded) getenv(name string) string { return g.variables[name] }

func (g *guarded) note(change string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.changes = append(g.changes, change)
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
		Stdin:   strings.NewReader(`"a record"` + "\n"), Getenv: g.getenv,
	}
	env.Out = env.Printer.Out
	args := output.Map(strings.Fields(line), strings.NewReplacer("$WORK", g.work).Replace)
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
