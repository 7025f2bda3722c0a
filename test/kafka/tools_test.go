//go:build kafka

package kafka_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

// tool is a Java tool and the kgo command that stands in for it.
type tool struct{ javaName, kgoName string }

var (
	topics       = tool{"topics", "topics"}
	groups       = tool{"consumer-groups", "groups"}
	perfProducer = tool{"producer-perf-test", "perf producer"}
	perfConsumer = tool{"consumer-perf-test", "perf consumer"}
	producer     = tool{"console-producer", "produce"}
	endToEnd     = tool{"e2e-latency", "perf e2e"}
	reassign     = tool{"reassign-partitions", "reassign"}
	configs      = tool{"configs", "configs"}
	election     = tool{"leader-election", "leader-election"}
	getOffsets   = tool{"get-offsets", "get-offsets"}
	logDirs      = tool{"log-dirs", "log-dirs"}
	deletion     = tool{"delete-records", "delete-records"}
	apiVersions  = tool{"broker-api-versions", "broker-api-versions"}
	acls         = tool{"acls", "acls"}
	overview     = tool{"", "cluster"}
	consumer     = tool{"console-consumer", "consume"}
)

// process is a run of a tool, whose arguments are given as one line. A ␣ is a space inside an argument.
type process struct {
	*exec.Cmd
	t              *testing.T
	stdout, stderr bytes.Buffer
}

func (tool tool) java(t *testing.T, line string) *process {
	t.Helper()
	return newProcess(t, cluster.JavaTool(tool.javaName), line)
}

func (tool tool) kgo(t *testing.T, line string) *process {
	t.Helper()
	return newProcess(t, cluster.Kgo, tool.kgoName+" "+line)
}

func newProcess(t *testing.T, program, line string) *process {
	t.Helper()
	args := strings.Fields(line)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], "␣", " ")
	}
	if !strings.Contains(line, "--bootstrap-") {
		args = append(args, "--bootstrap-server", cluster.Bootstrap())
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	p := &process{Cmd: exec.CommandContext(ctx, program, args...), t: t}
	p.Env = append(os.Environ(), "KAFKA_OPTS=-XX:TieredStopAtLevel=1 -Dfile.encoding=UTF-8", "KGO_OUTPUT=",
		"KGO_COMMAND_CONFIG=", "AWS_EC2_METADATA_DISABLED=true")
	p.Stdout = &p.stdout
	p.Stderr = &p.stderr
	t.Cleanup(func() {
		cancel()
		if p.Process != nil && p.ProcessState == nil {
			_ = p.Wait()
		}
	})
	return p
}

func (p *process) start() {
	p.t.Helper()
	kafkatest.Must(p.t, p.Start())
}

// exit runs the process, unless it is running, and returns its code.
func (p *process) exit() int {
	p.t.Helper()
	if p.Process == nil {
		p.start()
	}
	if err := p.Wait(); !errors.As(err, new(*exec.ExitError)) {
		kafkatest.Must(p.t, err)
	}
	return p.ProcessState.ExitCode()
}

// output is the standard output of a run that must succeed.
func (p *process) output() string {
	p.t.Helper()
	if code := p.exit(); code != 0 {
		p.t.Fatalf("%v: exit code %d\n%.2000s\n%.2000s", p.Args, code, &p.stdout, &p.stderr)
	}
	return p.stdout.String()
}

// same runs a line through both tools, and wants equal output and success or failure. In the line, {} becomes
// a different word for each, so that both can make the same change. Masks hide what may differ.
func (tool tool) same(t *testing.T, line string, masks ...func(string) string) (java, kgo *process) {
	t.Helper()
	java = tool.java(t, strings.ReplaceAll(line, "{}", "JVM"))
	kgo = tool.kgo(t, strings.ReplaceAll(line, "{}", "KGO"))
	javaCode := java.exit()
	kgoCode := kgo.exit()
	either := strings.NewReplacer("JVM", "{}", "KGO", "{}")
	want := either.Replace(java.stdout.String())
	got := either.Replace(kgo.stdout.String())
	// The groups tool exits with 0 after reporting an error.
	javaFailed := javaCode != 0 || strings.Contains(want, "\nError: ")
	for _, mask := range masks {
		want = mask(want)
		got = mask(got)
	}
	if got != want || javaFailed != (kgoCode != 0) {
		t.Errorf("%s %s\nJava exits with %d:\n%.3000q\n%.600s\nkgo exits with %d:\n%.3000q\n%.600s", tool.kgoName, line,
			javaCode, want, &java.stderr, kgoCode, got, &kgo.stderr)
	}
	return java, kgo
}

// saved returns the path of a new file with that text.
func saved(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	kafkatest.Must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// savedForEach is saved for a text and a line with {}.
func savedForEach(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	for _, word := range []string{"JVM", "KGO"} {
		kafkatest.Must(t, os.WriteFile(filepath.Join(dir, word), []byte(strings.ReplaceAll(text, "{}", word)), 0o600))
	}
	return filepath.Join(dir, "{}")
}

func sortedLines(text string) string {
	return strings.Join(slices.Sorted(strings.Lines(text)), "")
}
