package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

// Execute runs a command line, and returns its exit code.
func Execute(ctx context.Context, root *cobra.Command, args []string, env *Env) int {
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetOut(env.Out)
	root.SetErr(env.Stderr)
	root.SetUsageFunc(env.printUsage)
	root.SetFlagErrorFunc(explainFlagError)

	if len(args) > 1 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		completed, _, _ := root.Find(args[1:])
		lengthen(completed.Flags(), args)
	}

	command, _, _ := root.Find(args) // It cannot fail: the root takes any words.
	code := env.finish(command.CommandPath(), execute(ctx, command, args, env))
	if env.Debug != nil {
		env.Debug.Debug("command ended", "command", command.CommandPath(), "exit", int(code))
	}
	return int(code)
}

func execute(ctx context.Context, command *cobra.Command, args []string, env *Env) (err error) {
	command.InitDefaultHelpFlag()
	env.line, err = Normalize(command.Flags(), args)
	if err != nil {
		return err
	}
	// Cobra's own --version uses templates, which would keep the linker from dropping unused methods.
	if command.Version != "" && slices.Contains(env.line, "--version") {
		env.Println(command.Version)
		return nil
	}
	command.Root().SetArgs(env.line)
	return command.Root().ExecuteContext(ctx)
}
