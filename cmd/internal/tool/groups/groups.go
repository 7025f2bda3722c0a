// Package groups is kgo groups, which stands in for kafka-consumer-groups.
package groups

import (
	"context"
	"errors"
	"slices"
	"time"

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

	assertTexts []string
	assertions  []cli.Assertion
	wait        time.Duration

	topics     []string
	reset      resetOptions
	simulation simulation
	regex      string
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env}
	command := &cobra.Command{
		Use:   "groups --list|--describe|--reset-offsets|--delete|--delete-offsets|--simulate",
		Short: "List, describe, reset and delete consumer groups (kafka-consumer-groups)",
		Example: `  kgo groups --list --state stable,empty
  kgo groups --describe --group billing
  kgo groups --describe --all-groups --members --output table
  kgo groups --describe --group billing --assert 'lag<=100' --wait 2m
  kgo groups --reset-offsets --group billing --topic orders:0,1 --by-duration PT1H --execute
  kgo groups --simulate --topic orders:3 --topic refunds:3 --member-count 4 --strategy range`,
		Args: cli.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context(), command.Flags()) },
	}
	o.addFlags(command.Flags())
	return command
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.Bool("list", false, "print the ids of groups")
	flags.Bool("describe", false, "print offsets and lag, members or state")
	flags.Bool("reset-offsets", false, "move the commits of groups that have no members")
	flags.Bool("delete", false, "delete groups that have no members")
	flags.Bool("delete-offsets", false, "delete one group's commits in some topics")
	flags.Bool("simulate", false, "show who would read what, without a cluster")
	flags.StringVar(&o.regex, "validate-regex", "", "say whether brokers accept this `pattern` in a subscription")

	flags.StringArrayVar(&o.groups, "group", nil, "group `id`; may be repeated")
	flags.BoolVar(&o.allGroups, "all-groups", false, "every consumer group")
	flags.Bool("offsets", false, "describe offsets and lag, which is the default")
	flags.BoolVar(&o.members, "members", false, "describe members")
	flags.StringVar(&o.states, "state", "", "describe the state; with --list, show it, and keep only these `states` if any are given")
	cli.OptionalValue(flags, "state")
	flags.StringVar(&o.types, "type", "", "with --list, show the protocol, and keep only these `types` if any are given: classic, consumer")
	cli.OptionalValue(flags, "type")
	flags.BoolVar(&o.verbose, "verbose", false, "add epochs and assignments")
	flags.StringArrayVar(&o.assertTexts, "assert", nil, "exit with 3 unless this `comparison` of lag or members holds for each group; may be repeated")
	flags.DurationVar(&o.wait, "wait", 0, "give --assert this `duration`, such as 90s, to come true")
	flags.StringArrayVar(&o.topics, "topic", nil, "`name`, or name:0,2 for some partitions; with --simulate, name:size; may be repeated")
	o.reset.addFlags(flags)
	o.simulation.addFlags(flags)
	flags.Int64Var(&o.timeoutMillis, "timeout", 30000, "`milliseconds` that each step may take")
	cli.Obsolete(flags, "new-consumer")

	o.cluster.AddFlags(flags)
	o.output.AddFlag(flags)
}

func (o *options) check(rules *cli.Rules) (action string) {
	action = rules.ExactlyOne("list", "describe", "reset-offsets", "delete", "delete-offsets", "simulate", "validate-regex")
	for _, onGroups := range []string{"describe", "reset-offsets", "delete"} {
		rules.Needs(onGroups, "group", "all-groups")
	}
	if action == "delete" || action == "reset-offsets" {
		rules.AtMostOne("group", "all-groups")
	}
	rules.Needs("group", "describe", "reset-offsets", "delete", "delete-offsets")
	rules.Needs("topic", "reset-offsets", "delete-offsets", "simulate")
	rules.Needs("delete-offsets", "topic")
	rules.Check(action != "delete-offsets" || o.soleGroup() != "", "--delete-offsets needs exactly one --group")
	rules.Needs("assert", "describe")
	rules.Needs("wait", "assert")
	rules.Needs("state", "list", "describe")
	rules.Excludes("export", "output")
	o.reset.check(rules)
	o.simulation.check(rules)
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
	o.assertions, err = cli.ParseAssertions(o.assertTexts, "lag", "members")
	switch err = errors.Join(rules.Err(), o.output.Resolve(o.env), err); {
	case err != nil:
		return err
	case action == "simulate":
		return o.simulate()
	case action == "validate-regex":
		return o.validateRegex()
	}
	const timeoutKey = "default.api.timeout.ms"
	timeout := client.Properties{timeoutKey: cli.Number(o.timeoutMillis)}
	if rules.Has("timeout") {
		o.cluster.Override(timeoutKey, timeout[timeoutKey])
	}
	var disconnect func()
	if o.admin, disconnect, err = o.cluster.Admin(ctx, o.env, timeout); err != nil {
		return err
	}
	defer disconnect()

	switch action {
	case "list":
		return o.list(ctx, rules.Has("type"), rules.Has("state"))
	case "describe":
		return o.describe(ctx, rules.Has("state"))
	case "reset-offsets":
		return o.resetOffsets(ctx)
	case "delete":
		return o.delete(ctx)
	default:
		return o.deleteOffsets(ctx)
	}
}

// selected returns the groups to act on. If some brokers cannot list theirs, the others' come with the error.
func (o *options) selected(ctx context.Context) (ids []string, err error) {
	if !o.allGroups {
		return slices.Compact(slices.Sorted(slices.Values(o.groups))), nil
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
	if o.output == cli.Java && !o.reset.export {
		o.env.Println("\nError: Executing consumer group command failed due to " + cli.Thrown(err))
	}
	o.env.LogError(err)
	return cli.Failed
}

// refuse is fail for what Java reports without an exception.
func (o *options) refuse(err error) error {
	if o.output == cli.Java && !o.reset.export {
		o.env.Println("\nError: " + err.Error())
	}
	o.env.LogError(err)
	return cli.Failed
}
