package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/request/grace"
)

func (o *options) runCommand(ctx context.Context, args []string, address string) error {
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
	if os.Symlink(self, filepath.Join(bin, "kgo")) != nil { // Windows allows few users to.
		_ = os.Remove(bin)
	}
	if args[0] == "kgo" {
		args[0] = self
	}

	child := exec.CommandContext(ctx, args[0], args[1:]...)
	child.Env = append(child.Environ(), cli.BootstrapVariable+"="+address, cli.ConfigVariable+"=", "PATH="+bin+string(os.PathListSeparator)+o.env.Getenv("PATH"))
	child.Stdin, child.Stdout, child.Stderr = o.env.Stdin, o.env.Stdout, o.env.Stderr
	child.Cancel = func() error { return child.Process.Signal(syscall.SIGTERM) }
	child.WaitDelay = 2 * grace.Period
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
