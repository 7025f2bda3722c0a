//go:build kafka

package kafka_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/realkafka"
	"github.com/kgo-cli/kgo/pkg/admin"
)

const schemaFiles = "testdata/schemas/"

// outputOf runs a program that takes no --bootstrap-server, and that must succeed.
func outputOf(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.Command(program, args...)
	command.Stderr = &stderr
	command.Env = append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1", "NO_PROXY=127.0.0.1", "KGO_OUTPUT=")
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", command, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func startRegistry(t *testing.T) (url string) {
	const script = "../../scripts/kafka/registry"
	dir := filepath.Join(t.TempDir(), "registry")
	url = outputOf(t, script, "start", dir)
	t.Cleanup(func() { outputOf(t, script, "stop", dir) })
	return url
}

// judged is a topic with records of one format. The files of its schema and records have kind in their names.
type judged struct {
	t                             *testing.T
	python, registry, kind, topic string
	records                       string
}

func newJudged(t *testing.T, python, registry, kind string) judged {
	records, err := os.ReadFile(schemaFiles + kind + ".jsonl")
	kafkatest.Must(t, err)
	topic := uniqueTopic(t, admin.NewTopic{Name: kind, Partitions: 1, ReplicationFactor: 1})
	return judged{t: t, python: python, registry: registry, kind: kind, topic: topic, records: string(records)}
}

func (j judged) judge(action string) string {
	j.t.Helper()
	return outputOf(j.t, j.python, schemaFiles+"judge.py", action, j.kind, cluster.Bootstrap(), j.registry, j.topic)
}

func (j judged) kgoReads() {
	j.t.Helper()
	line := fmt.Sprintf("--topic %s --from-beginning --until-end --decode value --registry %s", j.topic, j.registry)
	if got := consumer.kgo(j.t, line).output(); got != j.records {
		j.t.Errorf("kgo reads\n%swant\n%s", got, j.records)
	}
}

func (j judged) kgoWrites() {
	j.t.Helper()
	line := fmt.Sprintf("--topic %s --encode value --registry %s", j.topic, j.registry)
	if j.kind == "proto" {
		line += " --value-message judge.Shop.Order"
	}
	p := producer.kgo(j.t, line)
	p.Stdin = strings.NewReader(j.records)
	p.output()
}

func (j judged) pythonReads(times int) {
	j.t.Helper()
	if got, want := j.judge("read"), fmt.Sprint(times*strings.Count(j.records, "\n")); got != want {
		j.t.Errorf("Python has compared %s records, want %s", got, want)
	}
}

// TestSchemas has Confluent's Python client judge the wire format, through a real registry.
func TestSchemas(t *testing.T) {
	t.Parallel()
	needs(t, realkafka.Newest) // The brokers have no part in it.
	python := outputOf(t, "../../scripts/kafka/python")
	registry := startRegistry(t)
	// The real registry has no GUIDs.
	withGUIDs, err := sandbox.StartRegistry(0)
	kafkatest.Must(t, err)
	t.Cleanup(withGUIDs.Close)

	for _, kind := range []string{"avsc", "proto", "json"} {
		t.Run(kind+" registered by Python", func(t *testing.T) {
			j := newJudged(t, python, registry, kind)
			j.judge("write")
			j.kgoReads()
			j.kgoWrites()
			j.pythonReads(2)
		})
		t.Run(kind+" registered by kgo", func(t *testing.T) {
			j := newJudged(t, python, registry, kind)
			outputOf(t, cluster.Kgo, "schemas", "--register", "--registry", registry,
				"--subject", j.topic+"-value", "--file", schemaFiles+"order."+kind)
			j.kgoWrites()
			j.kgoReads()
			j.pythonReads(1)
		})
		t.Run(kind+" with a GUID", func(t *testing.T) {
			if testing.Short() && kind != "proto" {
				t.Skip("only Protobuf has more in its header than the GUID")
			}
			j := newJudged(t, python, withGUIDs.URL, kind)
			j.judge("write-guid")
			j.kgoReads()
		})
	}
	t.Run("subjects", func(t *testing.T) { checkSubjects(t, registry) })
}

func checkSubjects(t *testing.T, registry string) {
	narrow := saved(t, `"int"`)
	wide := saved(t, `"long"`)
	for _, step := range []struct {
		line, want string
		code       int
	}{
		{"--check --file " + wide, "has no versions yet", 0},
		{"--register --file " + wide, "Registered as version 1 ", 0},
		{"--register --file " + wide, "Already registered as version 1 ", 0},
		{"--compatibility BACKWARD", "Set the compatibility", 0},
		{"--check --file " + narrow, "not compatible", 3},
		{"--register --file " + narrow, "not compatible", 1},
		{"--compatibility FORWARD_TRANSITIVE", "Set the compatibility", 0},
		{"--check --file " + narrow, "is compatible", 0},
		{"--register --file " + narrow, "Registered as version 2 ", 0},
		{"--describe", "Format: AVRO\tCompatibility: FORWARD_TRANSITIVE\tVersions: 1,2\n\"int\"", 0},
		{"--delete --version 2", "Deleted version 2 ", 0},
		{"--delete --permanent", "for good", 0},
		{"--describe", "not found in the schema registry", 1},
	} {
		args := strings.Fields("schemas --subject a/b --registry " + registry + " " + step.line)
		command := exec.Command(cluster.Kgo, args...)
		out, _ := command.CombinedOutput() // The exit code tells the rest.
		if code := command.ProcessState.ExitCode(); code != step.code || !strings.Contains(string(out), step.want) {
			t.Errorf("%s: got %d and %s, want %d and %s", step.line, code, out, step.code, step.want)
		}
	}
}
