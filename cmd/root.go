// Package cmd is the kgo program.
package cmd

import (
	"bufio"
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/tool/cluster"
	"github.com/kgo-cli/kgo/cmd/internal/tool/configs"
	"github.com/kgo-cli/kgo/cmd/internal/tool/console"
	"github.com/kgo-cli/kgo/cmd/internal/tool/groups"
	"github.com/kgo-cli/kgo/cmd/internal/tool/link"
	"github.com/kgo-cli/kgo/cmd/internal/tool/partitions"
	"github.com/kgo-cli/kgo/cmd/internal/tool/perf"
	"github.com/kgo-cli/kgo/cmd/internal/tool/reassign"
	"github.com/kgo-cli/kgo/cmd/internal/tool/sandbox"
	"github.com/kgo-cli/kgo/cmd/internal/tool/topics"
)

// Main runs the process's command line, and returns its exit code.
func Main() int {
	// Further interrupts are absorbed: a terminal and a wrapper often both send one, and the wind-down is bounded.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // A closed output becomes an error, not sudden death.

	env := &cli.Env{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Out: bufio.NewWriterSize(os.Stdout, 64<<10),
		Getenv: os.Getenv, Now: time.Now,
		Interactive: isTerminal(os.Stdin) && isTerminal(os.Stdout), ShowProgress: isTerminal(os.Stderr),
	}
	words := link.CommandFor(os.Args[0])
	env.AsJavaTool = len(words) > 0
	return run(ctx, append(words, os.Args[1:]...), env)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func run(ctx context.Context, args []string, env *cli.Env) int {
	root := newRoot(env)
	command, _, _ := root.Find(args) // It cannot fail: the root takes any words.
	command.InitDefaultHelpFlag()
	args, err := cli.Normalize(command.Flags(), args)
	if err == nil && command.Version != "" && slices.Contains(args, "--version") {
		env.Println(versionLine(command))
	} else if err == nil {
		root.SetArgs(args)
		err = root.ExecuteContext(ctx)
	}
	return env.Finish(command.CommandPath(), err)
}

func newRoot(env *cli.Env) *cobra.Command {
	root := cli.Group("kgo", "Apache Kafka's command-line tools in one fast binary")
	root.AddCommand(topics.New(env), console.NewProduce(env), console.NewConsume(env), groups.New(env), configs.New(env),
		cluster.New(env), reassign.New(env), partitions.NewLeaderElection(env), partitions.NewGetOffsets(env), partitions.NewLogDirs(env),
		partitions.NewDeleteRecords(env), cluster.NewAPIVersions(env), perf.New(env), sandbox.New(env), link.New(env), newCompletion(env))
	root.CompletionOptions.DisableDefaultCmd = true
	offerLiveNames(root, env)
	addVersions(root)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetOut(env.Out)
	root.SetErr(env.Stderr)
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return cli.Usage(err) })
	keepFlagOrder(root)
	return root
}

func keepFlagOrder(command *cobra.Command) {
	command.Flags().SortFlags, command.DisableFlagsInUseLine = false, true
	for _, child := range command.Commands() {
		keepFlagOrder(child)
	}
}
