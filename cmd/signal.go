package cmd

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/request/grace"
)

// windDown is how long the process lives after the first signal. It leaves a command time to report after its grace
// period, and is shorter than the ten seconds that container runtimes wait.
const windDown = grace.Period + 3*time.Second

// onSignal returns a context that ends at the first signal. The process ends windDown later, whatever is blocked or
// computing then. Further signals are absorbed, since a terminal and a wrapper often both send one.
func onSignal() (ctx context.Context, stop func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // Listening for it would undo nohup.
		signals = append(signals, syscall.SIGHUP)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // A closed output becomes an error, not sudden death.

	ctx, release := signal.NotifyContext(context.Background(), signals...)
	disarm := context.AfterFunc(ctx, func() { time.AfterFunc(windDown, giveUp) })
	return ctx, func() {
		disarm()
		release()
	}
}

func giveUp() {
	exit := func() { os.Exit(int(cli.Failed)) }
	time.AfterFunc(100*time.Millisecond, exit) // Standard error may be blocked too.
	fmt.Fprintf(os.Stderr, "ERROR: interrupted, and still blocked or busy %v later; the work is not complete\n", windDown)
	exit()
}
