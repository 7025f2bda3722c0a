//go:build kafka

package kafka_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func (p *process) input(text string) *process {
	p.Stdin = strings.NewReader(text)
	return p
}

// signal returns the exit code that follows.
func (p *process) signal(signal syscall.Signal) int {
	p.t.Helper()
	kafkatest.Must(p.t, p.Process.Signal(signal))
	return p.exit()
}

// piped starts the process, and returns its output.
func (p *process) piped() *os.File {
	p.t.Helper()
	reader, writer, err := os.Pipe()
	kafkatest.Must(p.t, err)
	p.t.Cleanup(func() { _ = reader.Close() })
	p.Stdout = writer
	p.start()
	kafkatest.Must(p.t, writer.Close())
	return reader
}

// awaitBlocked returns when the process waits for room in its output, by Linux's account.
func awaitBlocked(t *testing.T, p *process) {
	t.Helper()
	kafkatest.Eventually(t, "the output is blocked", func() bool {
		threads, _ := filepath.Glob("/proc/" + strconv.Itoa(p.Process.Pid) + "/task/*/syscall")
		return slices.ContainsFunc(threads, func(path string) bool {
			call, _ := os.ReadFile(path)
			return strings.HasPrefix(string(call), strconv.Itoa(syscall.SYS_WRITE)+" 0x1 ")
		})
	})
}
