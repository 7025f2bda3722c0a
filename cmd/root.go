// Package cmd is the kgo program.
package cmd

import (
	"bufio"
	"cmp"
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
			Width:        terminalWidth(os.Stdout),
			Now:          time.Now,
		},
		Stdin:       os.Stdin,
		Getenv:      os.Getenv,
		Interactive: isTerminal(os.Stdin) && isTerminal(os.Stdout),
	}
	cobra.EnableCommandSorting = false // The help has the order of the table of tools.
	args, asJavaTool := javaTools().Translate(os.Args)
	env.AsJavaTool = asJavaTool
	return cli.Execute(ctx, newRoot(env), args, env)
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// terminalWidth is 0 for a file that is no terminal.
func terminalWidth(file *os.File) int {
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return cmp.Or(width, 80) // A terminal that was never given a size has 0 columns.
}

func newRoot(env *cli.Env) *cobra.Command {
	root := cli.Group("kgo", "Apache Kafka's command-line tools in one fast binary")
	for _, job := range jobs() {
		root.AddGroup(&cobra.Group{ID: job.title, Title: job.title + ":"})
		for _, t := range job.tools {
			if t.new != nil {
				command := t.new(env)
				command.GroupID = job.title
				root.AddCommand(command)
			}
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
