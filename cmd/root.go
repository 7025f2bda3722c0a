// Package cmd is the kgo program.
package cmd

import (
	"bufio"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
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
	ctx, stop := onSignal()
	defer stop()
	env := &cli.Env{
		Printer: output.Printer{
			Out:          bufio.NewWriterSize(os.Stdout, 64<<10),
			Stdout:       os.Stdout,
			Stderr:       os.Stderr,
			ShowProgress: isTerminal(os.Stderr),
			Now:          time.Now,
		},
		Stdin:       os.Stdin,
		Getenv:      os.Getenv,
		Interactive: isTerminal(os.Stdin) && isTerminal(os.Stdout),
	}
	env.Out = env.Printer.Out
	words := link.CommandFor(os.Args[0])
	env.AsJavaTool = len(words) > 0
	return cli.Execute(ctx, newRoot(env), append(words, os.Args[1:]...), env)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func newRoot(env *cli.Env) *cobra.Command {
	root := cli.Group("kgo", "Apache Kafka's command-line tools in one fast binary")
	root.AddCommand(topics.New(env), console.NewProduce(env), console.NewConsume(env), groups.New(env), configs.New(env),
		cluster.New(env), reassign.New(env), partitions.NewLeaderElection(env), partitions.NewGetOffsets(env), partitions.NewLogDirs(env),
		partitions.NewDeleteRecords(env), cluster.NewAPIVersions(env), perf.New(env), sandbox.New(env), link.New(env), newCompletion(env))
	root.CompletionOptions.DisableDefaultCmd = true
	offerLiveNames(root, env)
	addVersions(root)
	keepFlagOrder(root)
	return root
}

func keepFlagOrder(command *cobra.Command) {
	command.Flags().SortFlags = false
	command.DisableFlagsInUseLine = true
	for _, child := range command.Commands() {
		keepFlagOrder(child)
	}
}
