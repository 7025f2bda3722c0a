// Package leaderelection is kgo leader-election, which stands in for kafka-leader-election.
package leaderelection

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/jsonfile"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type options struct {
	env     *cli.Env
	cluster connect.Cluster

	typeName, file string
	one            client.TopicPartition
	all            bool

	election   admin.Election
	partitions []client.TopicPartition
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env, cluster: connect.Cluster{Env: env, OldConfigNames: []string{"admin.config"}}}
	return cli.Command{
		Use:   "leader-election --election-type preferred|unclean",
		Short: "Have partitions elect a leader (kafka-leader-election)",
		Example: `  kgo leader-election --election-type preferred --all-topic-partitions
  kgo leader-election --election-type unclean --topic orders --partition 3`,
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: &o.cluster,
		Action:  cli.Action{DryRun: cli.Validate, Destructive: true, Load: o.load, Admin: o.elect},
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.typeName, "election-type", "", "`type`: preferred, or unclean, which can lose records")
	flags.StringVar(&o.one.Topic, "topic", "", "`name` of a partition's topic")
	flags.Int32Var(&o.one.Partition, "partition", 0, "`number` of that partition")
	flags.StringVar(&o.file, "path-to-json-file", "", "`file` that lists partitions")
	flags.BoolVar(&o.all, "all-topic-partitions", false, "every partition that needs an election")
}

func (o *options) check(rules *cli.Rules) {
	o.typeName = strings.ToUpper(o.typeName)
	if o.typeName == "UNCLEAN" {
		o.election = admin.UncleanElection
	} else {
		rules.Check(o.typeName == "PREFERRED", "--election-type must be preferred or unclean")
	}
	rules.ExactlyOne("topic", "path-to-json-file", "all-topic-partitions")
	rules.Needs("topic", "partition")
	rules.Needs("partition", "topic")
	rules.Check(o.file != "" || !rules.Has("path-to-json-file"), "--path-to-json-file is empty")
}

func (o *options) load(context.Context) error {
	if o.file == "" {
		o.partitions = []client.TopicPartition{o.one}
		return nil
	}
	accept := func(client.TopicPartition, jsonfile.Partition) (bool, error) { return true, nil }
	listed, err := jsonfile.ReadPartitions(o.file, accept)
	o.partitions = slices.Collect(maps.Keys(listed))
	return err
}

func (o *options) hold(ctx context.Context, a *admin.Admin) ([]admin.PartitionResult, error) {
	if o.all {
		return a.ElectAllLeaders(ctx, o.election)
	}
	return a.ElectLeadersOf(ctx, o.election, o.partitions)
}

// confirm asks before an unclean election, and shows the partitions that have no leader now.
func (o *options) confirm(ctx context.Context, a *admin.Admin) error {
	if o.election != admin.UncleanElection || a.IsDryRun() {
		return nil
	}
	// Only the list rests on this. The election reports its own failures.
	foreseen, _ := o.hold(ctx, a.DryRun())
	var items []string
	for _, result := range foreseen {
		if result.Err == nil {
			items = append(items, result.String())
		}
	}
	return o.cluster.Confirm(ctx, "elect leaders that are out of sync, which can lose records", items...)
}

func (o *options) elect(ctx context.Context, a *admin.Admin) (output.Result, error) {
	if err := o.confirm(ctx, a); err != nil {
		return nil, err
	}
	results, err := o.hold(ctx, a)
	if err != nil && len(results) == 0 {
		return nil, err
	}
	held := elections{Partitions: output.PartitionStatuses(results, o.env.Done("elected")), typeName: o.typeName}
	for i, result := range results {
		switch {
		case result.Err == nil:
			held.elected = append(held.elected, result.TopicPartition)
		case errors.Is(result.Err, kafka.ElectionNotNeeded):
			held.unchanged = append(held.unchanged, result.TopicPartition)
			held.Partitions[i].Status = output.StatusOf(nil, "unchanged")
		default:
			held.failed = append(held.failed, result)
		}
	}
	var failures cli.Failures
	failures.AddPartitions(held.failed)
	failures.Add(err)
	return held, failures.Err()
}

type elections struct {
	Partitions []output.PartitionStatus `json:"partitions"`

	typeName           string
	elected, unchanged []client.TopicPartition
	failed             []admin.PartitionResult
}

func (e elections) Java(p *output.Printer) {
	if len(e.elected) > 0 {
		p.Printf("Successfully completed leader election (%s) for partitions %s\n", e.typeName, output.Join(e.elected, ", "))
	}
	if len(e.unchanged) > 0 {
		p.Println("Valid replica already elected for partitions " + output.Join(e.unchanged, ", "))
	}
	for _, result := range e.failed {
		p.Printf("Error completing leader election (%s) for partition: %v: %s\n",
			e.typeName, result.TopicPartition, output.Thrown(result.Err))
	}
}

func (e elections) Table(p *output.Printer) {
	if len(e.Partitions) == 0 {
		p.Println("No partition needs an election.")
		return
	}
	p.Table(output.StatusTable(e.Partitions))
}
