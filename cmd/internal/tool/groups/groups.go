// Package groups is kgo groups, which stands in for kafka-consumer-groups.
package groups

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/anygroup"
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/reset"
	"github.com/kgo-cli/kgo/internal/ops/lag"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	*anygroup.Tool

	states, types       string
	withState, withType bool
	filter              admin.GroupFilter
	members, verbose    bool
	age, assertsAge     bool
	assertions          []cli.Assertion
	tracker             lag.Tracker

	topics     []string
	selection  admin.Selection
	reset      reset.Options
	simulation simulation
	regex      string
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{Tool: anygroup.NewTool(anygroup.Consumer, env)}
	return cli.Command{
		Use:   "groups --list|--describe|--reset-offsets|--delete|--delete-offsets|--simulate",
		Short: "List, describe, reset and delete consumer groups (kafka-consumer-groups)",
		Example: `  kgo groups --list --state stable,empty
  kgo groups --describe --group billing
  kgo groups --describe --all-groups --members --output table
  kgo groups --describe --group billing --assert 'lag<=100' --wait 2m
  kgo groups --describe --group billing --age
  kgo groups --describe --all-groups --watch 2s
  kgo groups --reset-offsets --group billing --topic orders:0,1 --by-duration PT1H --execute
  kgo groups --simulate --topic orders:3 --topic refunds:3 --member-count 4 --strategy range`,
		Actions: []cli.Action{
			{Flag: "list", Help: "print the ids of groups", ReadOnly: true, Load: o.loadFilter, Admin: o.list},
			{
				Flag: "describe", Help: "print offsets and lag, members or state",
				ReadOnly: true, Admin: o.describe, Watch: o.watch,
			},
			{
				Flag: "reset-offsets", Help: "move the commits of groups that have no members",
				DryRun: cli.OwnDryRun, Destructive: true, Load: o.loadReset, Admin: o.resetOffsets,
			},
			{
				Flag: "delete", Help: "delete groups that have no members",
				DryRun: cli.Validate, Destructive: true, Admin: o.delete,
			},
			{
				Flag: "delete-offsets", Help: "delete one group's commits in some topics",
				DryRun: cli.Validate, Destructive: true, Load: o.loadSelection, Admin: o.deleteOffsets,
			},
			{Flag: "simulate", Help: "show who would read what, without a cluster", ReadOnly: true, Run: o.simulate},
			{Flag: "validate-regex", ReadOnly: true, Run: o.validateRegex},
		},
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: o.Cluster,
		Assert: &cli.Assert{
			Help:  "exit with 3 unless this `comparison` of lag, age or members holds for each group",
			Parse: o.parseAssertions,
			Wait:  true,
		},
		JavaError: anygroup.Consumer.JavaError,
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.regex, "validate-regex", "", "say whether brokers accept this `pattern` in a subscription")
	flags.StringArrayVar(&o.Groups, "group", nil, "group `id`; may be repeated")
	flags.BoolVar(&o.AllGroups, "all-groups", false, "every consumer group")
	flags.Bool("offsets", false, "describe offsets and lag, which is the default")
	flags.BoolVar(&o.age, "age", false, "add the age of each partition's oldest unread record")
	flags.BoolVar(&o.members, "members", false, "describe members")
	flags.StringVar(&o.states, "state", "",
		"describe the state; with --list, show it, and keep only these `states` if any are given")
	cli.OptionalValue(flags, "state")
	flags.StringVar(&o.types, "type", "",
		"with --list, show the protocol, and keep only these `types` if any are given: classic, consumer")
	cli.OptionalValue(flags, "type")
	flags.BoolVar(&o.verbose, "verbose", false, "add epochs and assignments")
	flags.StringArrayVar(&o.topics, "topic", nil,
		"`name`, or name:0,2 for some partitions; with --simulate, name:size; may be repeated")
	o.reset.AddFlags(flags)
	o.simulation.addFlags(flags)
	o.AddTimeoutFlag(flags)
	cli.Obsolete(flags, "new-consumer")
}

func (o *options) check(rules *cli.Rules) {
	for _, onGroups := range []string{"describe", "reset-offsets", "delete"} {
		rules.Needs(onGroups, "group", "all-groups")
	}
	if rules.Has("delete", "reset-offsets") {
		rules.AtMostOne("group", "all-groups")
	}
	rules.Needs("group", "describe", "reset-offsets", "delete", "delete-offsets")
	rules.Needs("topic", "reset-offsets", "delete-offsets", "simulate")
	rules.Needs("delete-offsets", "topic")
	rules.Check(!rules.Has("delete-offsets") || o.SoleGroup() != "", "--delete-offsets needs exactly one --group")
	rules.Only("describe", "assert", "offsets", "members", "age")
	rules.Excludes("age", "members", "state")
	rules.Excludes("watch", "members", "state", "age", "verbose")
	rules.Needs("state", "list", "describe")
	rules.Needs("type", "list")
	o.reset.Check(rules, "topic")
	o.simulation.check(rules)
	if rules.Has("describe") {
		rules.AtMostOne("offsets", "members", "state")
		rules.Check(o.states == "" || o.states == cli.NoValue, "--state takes no value with --describe")
	}
	o.CheckTimeout(rules)

	o.withState = rules.Has("state")
	o.withType = rules.Has("type")
}
