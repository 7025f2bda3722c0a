//go:build unix

package cmd_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

func TestASignalEndsACommandWhoseOutputIsBlocked(t *testing.T) {
	t.Parallel()
	var commands []*exec.Cmd
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP} {
		read, write, err := os.Pipe()
		kafkatest.Must(t, err)
		t.Cleanup(func() { _ = read.Close() })
		line := strings.Fields("groups --simulate --topic a:100000 --member-count 10")
		command := exec.CommandContext(kafkatest.Context(t), "kgo", line...)
		command.Stdout = write
		command.Stderr = new(strings.Builder)
		kafkatest.Must(t, command.Start())
		kafkatest.Must(t, write.Close())
		_, err = read.Read(make([]byte, 1)) // It has begun to write far more than the pipe holds.
		kafkatest.Must(t, err)
		kafkatest.Must(t, command.Process.Signal(signal))
		commands = append(commands, command)
	}
	for _, command := range commands {
		_ = command.Wait()
		said := command.Stderr.(*strings.Builder).String()
		if command.ProcessState.ExitCode() != 1 || !strings.Contains(said, "not complete") {
			t.Errorf("%v: %s", command.ProcessState, said)
		}
	}
}
