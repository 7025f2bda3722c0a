package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/internal/request/grace"
)

// runCommand runs the user's command against the sandbox, and returns its exit code as a [cli.Exit].
func (o *options) runCommand(ctx context.Context, at listening) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// A folder of its own puts this kgo first on the PATH without its neighbours.
	bin, err := os.MkdirTemp("", "kgo-path-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(bin) }()
	_ = os.Symlink(self, filepath.Join(bin, "kgo")) // Windows allows few users to, and then the PATH decides.
	program := o.command[0]
	if program == "kgo" {
		program = self
	}

	child := exec.CommandContext(ctx, program, o.command[1:]...)
	// No variable may be left that leads to another cluster.
	child.Env = append(child.Environ(), connect.BootstrapVariable+"="+at.BootstrapServer,
		connect.RegistryVariable+"="+at.Registry, connect.ConfigVariable+"=", connect.ContextVariable+"=",
		"PATH="+bin+string(os.PathListSeparator)+o.env.Getenv("PATH"))
	child.Stdin = o.env.Stdin
	child.Stdout = o.env.Stdout
	child.Stderr = o.env.Stderr
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGTERM) }
	// A kgo has its grace period to wind down, and this one must still have time to remove the records.
	child.WaitDelay = grace.Period + 2*time.Second
	err = child.Run()
	if child.ProcessState == nil {
		return err
	}
	if status, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return cli.Exit(128 + int(status.Signal())) // as a shell has it
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return cli.Exit(exit.ExitCode())
	}
	return nil
}
