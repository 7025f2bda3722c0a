package partitions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type electionOptions struct {
	cli.Session
	kind, file string
	one        client.TopicPartition
	all        bool
}

type electionFile struct{ Partitions []cli.PartitionEntry }

type electionDocument struct {
	Partitions []cli.PartitionStatus `json:"partitions"`
}

// NewLeaderElection returns kgo leader-election.
func NewLeaderElection(env *cli.Env) *cobra.Command {
	o := &electionOptions{Session: cli.Session{Env: env}}
	command := &cobra.Command{
		Use:   "leader-election --election-type preferred|unclean",
		Short: "Have partitions elect a leader (kafka-leader-election)",
		Example: `  kgo leader-election --election-type preferred --all-topic-partitions
  kgo leader-election --election-type unclean --topic orders --partition 3`,
	}
	flags := command.Flags()
	flags.StringVar(&o.kind, "election-type", "", "`type`: preferred, or unclean, which can lose records")
	flags.StringVar(&o.one.Topic, "topic", "", "`name` of a partition's topic")
	flags.Int32Var(&o.one.Partition, "partition", 0, "`number` of that partition")
	flags.StringVar(&o.file, "path-to-json-file", "", "`file` that lists partitions")
	flags.BoolVar(&o.all, "all-topic-partitions", false, "every partition that needs an election")
	o.Bind(command, o.check, o.run)
	cli.OldNames(flags, "command-config", "admin.config")
	return command
}

func (o *electionOptions) check(rules *cli.Rules) {
	o.kind = strings.ToUpper(o.kind)
	rules.Check(o.kind == "PREFERRED" || o.kind == "UNCLEAN", "--election-type must be preferred or unclean")
	rules.ExactlyOne("topic", "path-to-json-file", "all-topic-partitions")
	rules.Needs("topic", "partition")
	rules.Needs("partition", "topic")
}

func (o *electionOptions) run(ctx context.Context) (err error) {
	var partitions []client.TopicPartition
	if o.file != "" {
		partitions, err = cli.ReadJSON(o.file, func(f electionFile) ([]client.TopicPartition, error) {
			entries, err := cli.ByPartition(f.Partitions)
			return slices.Collect(maps.Keys(entries)), err
		})
	} else if !o.all {
		partitions = append(partitions, o.one)
	}
	if err = cmp.Or(err, o.Connect(ctx)); err != nil {
		return err
	}
	kind := admin.PreferredElection
	if o.kind == "UNCLEAN" {
		kind = admin.UncleanElection
	}
	results, err := o.Admin.ElectLeaders(ctx, kind, partitions...)
	if err != nil {
		return err
	}
	o.print(results)
	return o.FailPartitions(slices.DeleteFunc(results, needless))
}

func needless(result admin.PartitionResult) bool {
	return errors.Is(result.Err, kafka.ElectionNotNeeded)
}

func (o *electionOptions) print(results []admin.PartitionResult) {
	var elected, unchanged []client.TopicPartition
	var failed []string
	statuses := cli.PartitionStatuses(results, "elected")
	for i, r := range results {
		switch {
		case r.Err == nil:
			elected = append(elected, r.TopicPartition)
		case needless(r):
			unchanged, statuses[i].Status = append(unchanged, r.TopicPartition), cli.StatusOf(nil, "unchanged")
		default:
			failed = append(failed, fmt.Sprintf("Error completing leader election (%s) for partition: %v: %s\n", o.kind, r.TopicPartition, cli.Thrown(r.Err)))
		}
	}
	switch o.Output {
	case cli.JSON:
		cli.PrintJSON(o.Env, electionDocument{statuses})
	case cli.Table:
		o.PrintStatuses(statuses)
	default:
		if len(elected) > 0 {
			o.Println(fmt.Sprintf("Successfully completed leader election (%s) for partitions %s", o.kind, cli.Join(elected, ", ")))
		}
		if len(unchanged) > 0 {
			o.Println("Valid replica already elected for partitions " + cli.Join(unchanged, ", "))
		}
		o.Print(strings.Join(failed, ""))
	}
}
