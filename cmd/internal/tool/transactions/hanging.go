package transactions

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/health"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type hangingOptions struct {
	cluster        connect.Cluster
	scope          client.TopicPartition
	broker         int32
	timeoutMinutes int32
}

func newFindHanging(env *cli.Env) *cobra.Command {
	o := &hangingOptions{cluster: connect.Cluster{Env: env}}
	return build(&o.cluster, cli.Command{
		Use:   "find-hanging",
		Short: "Find open transactions that no coordinator will end",
		Example: `  kgo transactions find-hanging --broker-id 1
  kgo transactions find-hanging --topic orders --max-transaction-timeout 5`,
		Flags: func(flags *pflag.FlagSet) {
			addPartitionFlags(flags, &o.scope)
			flags.Int32Var(&o.broker, "broker-id", noBroker, "search the replicas on the broker of this `number`")
			flags.Int32Var(&o.timeoutMinutes, "max-transaction-timeout", 15,
				"pass over transactions that had a record within this many `minutes`")
		},
		Rules: func(rules *cli.Rules) {
			rules.Check(rules.Has("topic", "broker-id"), "give --topic or --broker-id, to limit the search")
			rules.Needs("partition", "topic")
			rules.Check(o.scope.Partition >= 0 || !rules.Has("partition"), "--partition must be 0 or more")
		},
		Action: cli.Action{ReadOnly: true, Admin: o.find},
	})
}

func (o *hangingOptions) find(ctx context.Context, a *admin.Admin) (output.Result, error) {
	describe, err := producersFrom(ctx, a, o.broker)
	if err != nil {
		return nil, err
	}
	partitions, scopeErr := o.partitions(ctx, a)
	if len(partitions) == 0 && scopeErr != nil {
		return nil, scopeErr
	}
	before := o.cluster.Env.Now().Add(-cli.Millis(int64(o.timeoutMinutes) * time.Minute.Milliseconds()))
	found, err := health.FindHanging(ctx, a, describe, partitions, before)
	err = cli.Failures{scopeErr, err}.Err()
	if len(found) == 0 && err != nil {
		return nil, err
	}
	return hanging{output.Map(found, func(part health.Part) hangingEntry {
		return hangingEntry{
			partitionEntry: partitionEntry(part.TopicPartition), producerEntry: producerEntryOf(part.Producer),
			Command: part.AbortCommand(),
		}
	})}, err
}

// partitions returns those that it can see, also with an error.
func (o *hangingOptions) partitions(ctx context.Context, a *admin.Admin) (found []client.TopicPartition, err error) {
	if o.scope.Partition >= 0 {
		return []client.TopicPartition{o.scope}, nil
	}
	query := admin.SurveyQuery{Topics: []string{o.scope.Topic}}
	if o.scope.Topic == "" {
		query = admin.SurveyQuery{AllTopics: true}
	}
	survey, err := a.Survey(ctx, query)
	if err != nil {
		return nil, err
	}
	var failures cli.Failures
	if query.AllTopics {
		failures.Add(a.CheckTopicsVisible(ctx))
	}
	for _, topic := range survey.Topics {
		failures.Add(topic.Err)
		for _, p := range topic.Partitions {
			if o.broker == noBroker || slices.Contains(p.Replicas, o.broker) {
				found = append(found, client.TopicPartition{Topic: topic.Name, Partition: p.ID})
			}
		}
	}
	return found, failures.Err()
}

type hanging struct {
	Transactions []hangingEntry `json:"transactions"`
}

type hangingEntry struct {
	partitionEntry
	producerEntry
	Command string `json:"abort_command"`
}

func (h hanging) Java(p *output.Printer) {
	table := output.NewTable("Topic", "Partition", "ProducerId", "ProducerEpoch", "CoordinatorEpoch", "StartOffset",
		"LastTimestamp", "Duration(min)")
	for _, e := range h.Transactions {
		idle := p.Now().UnixMilli()
		if e.LastMillis != nil {
			idle -= *e.LastMillis
		}
		table.Add(e.Topic, output.Number(e.Partition), output.Number(e.ID), output.Number(e.Epoch),
			output.OrMinusOne(e.CoordinatorEpoch), output.OrMinusOne(e.StartOffset), output.OrMinusOne(e.LastMillis),
			output.Number(idle/time.Minute.Milliseconds()))
	}
	p.TabbedColumns(table)
}

func (h hanging) Table(p *output.Printer) {
	if len(h.Transactions) == 0 {
		p.Println("No hanging transactions.")
		return
	}
	table := output.NewTable("Topic", "Partition", "Start offset", "Producer id", "Idle for")
	for _, e := range h.Transactions {
		table.Add(e.Topic, output.Number(e.Partition), output.IfKnown(e.StartOffset), output.Number(e.ID),
			age(p.Now(), e.LastMillis))
	}
	p.Table(table)
	p.Println("To abort:")
	for _, e := range h.Transactions {
		p.Println("  " + output.Harmless(e.Command))
	}
}
