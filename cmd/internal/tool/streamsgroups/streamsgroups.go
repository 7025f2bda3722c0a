// Package streamsgroups is kgo streams-groups, which stands in for kafka-streams-groups.
package streamsgroups

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/anygroup"
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/reset"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	*anygroup.Tool

	stateList  string
	states     []admin.GroupState
	view       string // the flag that picks what to describe, if any
	verbose    bool
	assertions []cli.Assertion

	topics            []string
	selection         admin.Selection
	reset             reset.Options
	internalTopics    []string
	allInternalTopics bool
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{Tool: anygroup.NewTool(anygroup.Streams, env)}
	o.reset.Kind = anygroup.Streams
	return cli.Command{
		Use:   "streams-groups --list|--describe|--reset-offsets|--delete|--delete-offsets",
		Short: "List, describe, reset and delete the groups of Kafka Streams (kafka-streams-groups)",
		Example: `  kgo streams-groups --describe --group wordcount --members
  kgo streams-groups --describe --group wordcount --assert 'lag==0' --wait 2m
  kgo streams-groups --reset-offsets --group wordcount --all-input-topics --to-earliest --execute
  kgo streams-groups --delete --group wordcount --delete-all-internal-topics`,
		Actions: []cli.Action{
			{Flag: "list", Help: "print the ids of streams groups", ReadOnly: true, Load: o.loadStates, Admin: o.list},
			{Flag: "describe", Help: "print lag, members, state or topology", ReadOnly: true, Admin: o.describe},
			{
				Flag: "reset-offsets", Help: "move the commits of groups that have no members",
				DryRun: cli.OwnDryRun, Destructive: true, Load: o.loadReset, Admin: o.resetOffsets,
			},
			{
				Flag: "delete", Help: "delete groups that have no members",
				DryRun: cli.Validate, Destructive: true, Admin: o.delete,
			},
			{
				Flag: "delete-offsets", Help: "delete one group's commits in its input topics",
				DryRun: cli.Validate, Destructive: true, Load: o.loadSelection, Admin: o.deleteOffsets,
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
		JavaError:       anygroup.Streams.JavaError,
		FailureDocument: true,
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.Groups, "group", nil, "group `id`, which is the application.id; may be repeated")
	flags.BoolVar(&o.AllGroups, "all-groups", false, "every streams group")
	flags.Bool("offsets", false, "describe offsets and lag, which is the default")
	flags.Bool("members", false, "describe members and their tasks")
	flags.Bool("topology", false, "describe the topology, if the brokers store it")
	flags.StringVar(&o.stateList, "state", "",
		"describe the state; with --list, show it, and keep only these `states` if any are given")
	cli.OptionalValue(flags, "state")
	flags.BoolVar(&o.verbose, "verbose", false, "add offsets, epochs and target assignments")
	flags.StringArrayVar(&o.topics, "input-topic", nil, "`name`, or name:0,2 for some partitions; may be repeated")
	o.reset.AddFlags(flags)
	flags.StringArrayVar(&o.internalTopics, "delete-internal-topic", nil,
		"after a reset, delete the repartition or changelog topic of this `name`; may be repeated")
	flags.BoolVar(&o.allInternalTopics, "delete-all-internal-topics", false,
		"after a reset or a deletion, delete the group's repartition and changelog topics")
	o.AddTimeoutFlag(flags)
}

func (o *options) check(rules *cli.Rules) {
	for _, action := range []string{"describe", "reset-offsets", "delete"} {
		rules.Needs(action, "group", "all-groups")
	}
	rules.AtMostOne("group", "all-groups")
	rules.Excludes("list", "group")
	rules.Only("describe", "offsets", "members", "topology", "verbose", "assert")
	rules.Excludes("assert", "topology")
	rules.Needs("state", "list", "describe")
	o.view = rules.AtMostOne("offsets", "members", "state", "topology")
	rules.Check(!rules.Has("describe") || o.stateList == "" || o.stateList == cli.NoValue,
		"--state takes no value with --describe")

	for _, scope := range []string{"input-topic", "all-input-topics"} {
		rules.Needs(scope, "reset-offsets", "delete-offsets")
	}
	rules.AtMostOne("input-topic", "all-input-topics")
	rules.Needs("delete-offsets", "input-topic", "all-input-topics")
	rules.Check(!rules.Has("delete-offsets") || len(o.Groups) == 1, "--delete-offsets needs exactly one --group")
	o.reset.Check(rules, "input-topic")
	rules.Needs("reset-offsets", "dry-run", "execute")
	rules.Needs("delete-internal-topic", "reset-offsets")
	rules.Needs("delete-all-internal-topics", "reset-offsets", "delete")

	o.CheckTimeout(rules)
}

func (o *options) parseAssertions(texts []string) (err error) {
	o.assertions, err = cli.ParseAssertions(texts, "lag", "members")
	return err
}

func (o *options) loadStates(context.Context) (err error) {
	o.states, err = cli.Choices("state", o.stateList, admin.GroupStable, admin.GroupEmpty, admin.GroupDead,
		admin.GroupAssigning, admin.GroupReconciling, admin.GroupNotReady)
	return err
}

func (o *options) list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	return o.List(ctx, a, o.states, o.view == "state")
}
