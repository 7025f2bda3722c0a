package cmd

import (
	"context"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/client"
)

func newCompletion(env *cli.Env) *cobra.Command {
	var command *cobra.Command
	var shell string
	shells := []string{"bash", "zsh", "fish", "powershell"}
	command = cli.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a script that completes commands, flags, and the cluster's topics and groups",
		Example: `  source <(kgo completion bash)
  kgo completion fish > ~/.config/fish/completions/kgo.fish`,
		TakesArgs:    true,
		NoOutputFlag: true,
		Rules: func(rules *cli.Rules) {
			shell = strings.Join(rules.Args(), " ")
			rules.Check(slices.Contains(shells, shell), "give one of bash, zsh, fish and powershell")
		},
		Action: cli.Action{Run: func(context.Context) (output.Result, error) {
			return nil, writeCompletion(env.Out, command.Root(), shell)
		}},
	}.Build(env)
	command.ValidArgs = shells
	return command
}

func writeCompletion(out io.Writer, root *cobra.Command, shell string) error {
	switch shell {
	case "bash":
		return root.GenBashCompletionV2(out, true)
	case "zsh":
		return root.GenZshCompletion(out)
	case "fish":
		return root.GenFishCompletion(out, true)
	default:
		return root.GenPowerShellCompletionWithDesc(out)
	}
}

func offerLiveNames(command *cobra.Command, env *cli.Env) {
	for _, flag := range []string{"topic", "group"} {
		if command.Flags().Lookup(flag) != nil {
			_ = command.RegisterFlagCompletionFunc(flag, completeFrom(flag, env)) // It fails only for an unknown flag.
		}
	}
	for _, child := range command.Commands() {
		offerLiveNames(child, env)
	}
}

// completeFrom offers nothing if the cluster does not answer at once, since someone is waiting at a prompt. It leaves
// out names that a shell could take for more than a word.
func completeFrom(flag string, env *cli.Env) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		cluster := connect.FromFlags(env, command.Flags())
		cluster.Defaults = client.Properties{"retries": "0"}
		defer cluster.Close()
		names := slices.DeleteFunc(cli.LiveNames(command.Context(), cluster, flag), func(name string) bool {
			return !strings.HasPrefix(name, typed) || strings.ContainsFunc(name, isSpecialToShells)
		})
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func isSpecialToShells(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-:/@+=,", r)
}
