// Package sharegroups is kgo share-groups, which stands in for kafka-share-groups.
package sharegroups

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/anygroup"
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/reset"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	*anygroup.Tool

	stateList        string
	states           []admin.GroupState
	withState        bool
	members, verbose bool
	assertions       []cli.Assertion

	topics    []string
	selection admin.Selection
	reset     reset.Options
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{Tool: anygroup.NewTool(anygroup.Share, env)}
	return cli.Command{
		Use:   "share-groups --list|--describe|--reset-offsets|--delete|--delete-offsets",
		Short: "List, describe, reset and delete share groups (kafka-share-groups)",
		Example: `  kgo share-groups --list --state
  kgo share-groups --describe --group workers
  kgo share-groups --describe --group workers --assert 'lag==0' --wait 2m
  kgo share-groups --reset-offsets --group workers --topic jobs --to-earliest --execute`,
		Actions: []cli.Action{
			{Flag: "list", Help: "print the ids of share groups", ReadOnly: true, Load: o.loadStates, Admin: o.list},
			{Flag: "describe", Help: "print offsets and lag, members or state", ReadOnly: true, Admin: o.describe},
			{
				Flag: "reset-offsets", Help: "move the start offsets of a group that has no members",
				DryRun: cli.OwnDryRun, Destructive: true, Load: o.loadReset, Admin: o.resetOffsets,
			},
			{
				Flag: "delete", Help: "delete groups that have no members",
				DryRun: cli.Validate, Destructive: true, Admin: o.delete,
			},
			{
				Flag: "delete-offsets", Help: "delete one group's offsets in some topics",
				DryRun: cli.Validate, Destructive: true, Admin: o.deleteOffsets,
			},
		},
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: o.Cluster,
		Assert: &cli.Assert{
			Help:  "exit with 3 unless this `comparison` of lag or members holds for each group",
			Parse: o.parseAssertions,
			Wait:  true,
		},
		JavaError:       anygroup.Share.JavaError,
		FailureDocument: true,
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.Groups, "group", nil, "group `id`; may be repeated")
	flags.BoolVar(&o.AllGroups, "all-groups", false, "every share group")
	flags.Bool("offsets", false, "describe offsets and lag, which is the default")
	flags.BoolVar(&o.members, "members", false, "describe members")
	flags.StringVar(&o.stateList, "state", "",
		"describe the state; with --list, show it, and keep only these `states` if any are given")
	cli.OptionalValue(flags, "state")
	flags.BoolVar(&o.verbose, "verbose", false, "add epochs")
	flags.StringArrayVar(&o.topics, "topic", nil, "`name`, or in a reset name:0,2 for some partitions; may be repeated")
	o.reset.AddFlags(flags)
	o.AddTimeoutFlag(flags)
}

func (o *options) check(rules *cli.Rules) {
	rules.Needs("describe", "group", "all-groups")
	rules.Needs("delete", "group", "all-groups")
	rules.AtMostOne("group", "all-groups")
	rules.Needs("group", "describe", "reset-offsets", "delete", "delete-offsets")
	rules.Needs("topic", "reset-offsets", "delete-offsets")
	rules.Needs("delete-offsets", "topic")
	for _, action := range rules.Given("reset-offsets", "delete-offsets") {
		rules.Check(len(o.Groups) == 1, "--"+action+" needs exactly one --group")
	}
	rules.Only("describe", "assert", "offsets", "members", "verbose")
	rules.Needs("state", "list", "describe")
	o.reset.Check(rules, "topic")
	rules.Needs("reset-offsets", "dry-run", "execute")
	if rules.Has("describe") {
		rules.AtMostOne("offsets", "members", "state")
		rules.Check(o.stateList == "" || o.stateList == cli.NoValue, "--state takes no value with --describe")
	}
	o.CheckTimeout(rules)

	o.withState = rules.Has("state")
}

func (o *options) parseAssertions(texts []string) (err error) {
	o.assertions, err = cli.ParseAssertions(texts, "lag", "members")
	return err
}
