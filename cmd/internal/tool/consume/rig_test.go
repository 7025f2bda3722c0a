package consume

import (
	"bufio"
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// stream is an output that a test may read while the command writes it.
type stream struct {
	mu   sync.Mutex
	text strings.Builder
	// before, if set, sees each write, and may hold it up.
	before func([]byte)
}

func (s *stream) Write(data []byte) (int, error) {
	if s.before != nil {
		s.before(data)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(data)
}

func (s *stream) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s *stream) await(t *testing.T, text string) {
	t.Helper()
	kafkatest.Eventually(t, "the output has "+text, func() bool { return strings.Contains(s.String(), text) })
}

// command is a run of kgo consume inside the test.
type command struct {
	stdout, stderr stream
	terminal       bool
	interrupt      context.CancelFunc
	code           chan int
}

// start reads the topic t.
func (c *command) start(t *testing.T, addresses []string, line string) *command {
	ctx, interrupt := context.WithCancel(kafkatest.Context(t))
	c.interrupt = interrupt
	c.code = make(chan int, 1)
	env := &cli.Env{
		Printer: output.Printer{Out: bufio.NewWriter(&c.stdout), Stdout: &c.stdout, Stderr: &c.stderr, Now: time.Now},
		Stdin:   io.MultiReader(),
		Getenv:  func(string) string { return "" },
	}
	env.Out = env.Printer.Out
	if c.terminal {
		env.ShowProgress = true
		env.Width = 120
	}
	args := strings.Fields("--topic t --bootstrap-server " + strings.Join(addresses, ",") + " " + line)
	go func() { c.code <- cli.Execute(ctx, New(env), args, env) }()
	return c
}

func start(t *testing.T, addresses []string, line string) *command {
	return new(command).start(t, addresses, line)
}

// ends wants that exit code, and those texts on standard error. It returns standard output.
func (c *command) ends(t *testing.T, code int, said ...string) string {
	t.Helper()
	if got := <-c.code; got != code {
		t.Errorf("exit code %d: %s", got, &c.stderr)
	}
	for _, text := range said {
		if !strings.Contains(c.stderr.String(), text) {
			t.Errorf("%q is not in %q", text, &c.stderr)
		}
	}
	return c.stdout.String()
}

// filled returns a cluster whose topic t has that many numbered records in each partition.
func filled(t *testing.T, partitions int32, each int) []string {
	t.Parallel()
	addresses := kafkatest.Sandbox(t).Addresses()
	kafkatest.CreateTopic(t, addresses, admin.NewTopic{Name: "t", Partitions: partitions})
	kafkatest.Fill(t, addresses, "t", partitions, each)
	return addresses
}
