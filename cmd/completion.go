package cmd

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func newCompletion(env *cli.Env) *cobra.Command {
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print a script that completes commands, flags, and the cluster's topics and groups",
		Example: `  source <(kgo completion bash)
  kgo completion fish > ~/.config/fish/completions/kgo.fish`,
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(command *cobra.Command, args []string) error {
			switch root := command.Root(); strings.Join(args, " ") {
			case "bash":
				return root.GenBashCompletionV2(env.Out, true)
			case "zsh":
				return root.GenZshCompletion(env.Out)
			case "fish":
				return root.GenFishCompletion(env.Out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(env.Out)
			default:
				return cli.Misuse("give one of bash, zsh, fish and powershell")
			}
		},
	}
}

type lister func(context.Context, *admin.Admin) []string

func offerLiveNames(command *cobra.Command, env *cli.Env) {
	for flag, list := range map[string]lister{"topic": topicNames, "group": groupNames} {
		if command.Flags().Lookup(flag) != nil {
			_ = command.RegisterFlagCompletionFunc(flag, completeFrom(list, env)) // It fails only for an unknown flag.
		}
	}
	for _, child := range command.Commands() {
		offerLiveNames(child, env)
	}
}

// completeFrom offers nothing if the cluster does not answer at once, since someone is waiting at a prompt. It leaves
// out names that a shell could take for more than a word.
func completeFrom(list lister, env *cli.Env) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
		ctx, cancel := context.WithTimeout(command.Context(), 2*time.Second)
		defer cancel()
		if a, disconnect, err := cli.ClusterOf(command.Flags()).Admin(ctx, env, client.Properties{"retries": "0"}); err == nil {
			defer disconnect()
			names = slices.DeleteFunc(list(ctx, a), func(name string) bool {
				return !strings.HasPrefix(name, typed) || strings.ContainsFunc(name, func(r rune) bool {
					return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-:/@+=,", r)
				})
			})
		}
		return names, cobra.ShellCompDirectiveNoFileComp
	}
}

func topicNames(ctx context.Context, a *admin.Admin) (names []string) {
	topics, _ := a.ListTopics(ctx)
	for _, topic := range topics {
		names = append(names, topic.Name)
	}
	return names
}

func groupNames(ctx context.Context, a *admin.Admin) (names []string) {
	groups, _ := a.ListGroups(ctx, admin.GroupFilter{})
	for _, group := range groups {
		names = append(names, group.ID)
	}
	return names
}
