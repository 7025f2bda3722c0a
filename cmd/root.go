// Package cmd is the kgo program.
package cmd

import (
	"bufio"
	"cmp"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/tool/link"
)

// Main runs the process's command line, and returns its exit code.
func Main() int {
	postponeCollection()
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
	return cli.Execute(ctx, newRoot(env, args...), args, env)
}

// postponeCollection lets the heap grow to 16 MB during the first moments. Most commands are over by then, and a
// collection would have taken a sixth of their time.
func postponeCollection() {
	usual := debug.SetGCPercent(400)
	time.AfterFunc(100*time.Millisecond, func() { debug.SetGCPercent(usual) })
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

// newRoot builds only the tool that a command line begins with, since all of them take milliseconds. Any other line,
// as for help or completion, gets them all.
func newRoot(env *cli.Env, args ...string) *cobra.Command {
	isCalled := func(t tool) bool { return len(args) > 0 && t.command == args[0] && t.new != nil }
	callsOne := slices.ContainsFunc(jobs(), func(j job) bool { return slices.ContainsFunc(j.tools, isCalled) })
	root := cli.Group("kgo", "Apache Kafka's command-line tools in one fast binary")
	for _, job := range jobs() {
		root.AddGroup(&cobra.Group{ID: job.title, Title: job.title + ":"})
		for _, t := range job.tools {
			if t.new != nil && (!callsOne || isCalled(t)) {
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
