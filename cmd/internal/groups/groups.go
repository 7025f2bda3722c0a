// Package groups is kgo groups, which stands in for kafka-consumer-groups.
package groups

import (
	"context"
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type options struct {
	env     *cli.Env
	cluster cli.Cluster
	output  cli.Format
	admin   *admin.Admin

	groups        []string
	allGroups     bool
	members       bool
	states, types string
	verbose       bool
	timeoutMillis int64
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env}
	command := &cobra.Command{
		Use:   "groups --list|--describe",
		Short: "List and describe consumer groups (kafka-consumer-groups)",
		Example: `  kgo groups --list --state stable,empty
  kgo groups --describe --group billing
  kgo groups --describe --all-groups --members --output table`,
		Args: cli.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context(), command.Flags()) },
	}
	o.addFlags(command.Flags())
	return command
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.Bool("list", false, "print the ids of groups")
	flags.Bool("describe", false, "print offsets and lag, members or state")

	flags.StringArrayVar(&o.groups, "group", nil, "group `id`; may be repeated")
	flags.BoolVar(&o.allGroups, "all-groups", false, "every consumer group")
	flags.Bool("offsets", false, "describe offsets and lag, which is the default")
	flags.BoolVar(&o.members, "members", false, "describe members")
	flags.StringVar(&o.states, "state", "", "describe the state; with --list, show it, and keep only these `states` if any are given")
	cli.OptionalValue(flags, "state")
	flags.StringVar(&o.types, "type", "", "with --list, show the protocol, and keep only these `types` if any are given: classic, consumer")
	cli.OptionalValue(flags, "type")
	flags.BoolVar(&o.verbose, "verbose", false, "add epochs and assignments")
	flags.Int64Var(&o.timeoutMillis, "timeout", 30000, "`milliseconds` that each step may take")
	flags.Bool("new-consumer", false, "") // There has been no other kind since Kafka 2.0.
	flags.Lookup("new-consumer").Hidden = true

	o.cluster.AddFlags(flags)
	o.output.AddFlag(flags)
}

func (o *options) check(rules *cli.Rules) (action string) {
	action = rules.ExactlyOne("list", "describe")
	rules.Needs("describe", "group", "all-groups")
	rules.Excludes("list", "group")
	rules.Needs("offsets", "describe")
	rules.Needs("members", "describe")
	rules.Needs("type", "list")
	if action == "describe" {
		rules.AtMostOne("offsets", "members", "state")
		rules.Check(o.states == "" || o.states == cli.NoValue, "--state takes no value with --describe")
	}
	rules.Check(o.timeoutMillis > 0, "--timeout must be greater than 0")
	return action
}

func (o *options) run(ctx context.Context, flags *pflag.FlagSet) (err error) {
	rules := cli.NewRules(flags)
	action := o.check(rules)
	if err := errors.Join(rules.Err(), o.output.Resolve(o.env)); err != nil {
		return err
	}
	timeout := client.Properties{"default.api.timeout.ms": cli.Number(o.timeoutMillis)}
	if rules.Has("timeout") {
		o.cluster.Override(timeout)
	}
	var disconnect func()
	if o.admin, disconnect, err = o.cluster.Admin(o.env, timeout); err != nil {
		return err
	}
	defer disconnect()

	if action == "list" {
		return o.list(ctx, rules.Has("type"), rules.Has("state"))
	}
	return o.describe(ctx, rules.Has("state"))
}

// selected returns the groups to act on. If some brokers cannot list theirs, the others' come with the error.
func (o *options) selected(ctx context.Context) (ids []string, err error) {
	if !o.allGroups {
		return o.groups, nil
	}
	groups, err := o.admin.ListGroups(ctx, admin.GroupFilter{})
	for _, group := range groups {
		ids = append(ids, group.ID)
	}
	return ids, err
}

// fail reports err, unless it is nil, on both streams as Java does.
func (o *options) fail(err error) error {
	if err == nil {
		return nil
	}
	if o.output == cli.Java {
		o.env.Println("\nError: Executing consumer group command failed due to " + cli.Thrown(err))
	}
	o.env.LogError(err)
	return cli.Failed
}
