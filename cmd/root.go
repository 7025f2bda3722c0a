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
	"github.com/kgo-cli/kgo/cmd/internal/tool/link"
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
	args, asJavaTool := javaTools().Translate(os.Args)
	env.AsJavaTool = asJavaTool
	return cli.Execute(ctx, newRoot(env), args, env)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func newRoot(env *cli.Env) *cobra.Command {
	root := cli.Group("kgo", "Apache Kafka's command-line tools in one fast binary")
	for _, t := range tools() {
		if t.new != nil {
			root.AddCommand(t.new(env))
		}
	}
	root.AddCommand(link.NewRunClass(env))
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
