package transactions

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type producersOptions struct {
	cluster   connect.Cluster
	partition client.TopicPartition
	broker    int32
}

func newDescribeProducers(env *cli.Env) *cobra.Command {
	o := &producersOptions{cluster: connect.Cluster{Env: env}}
	return build(&o.cluster, cli.Command{
		Use:     "describe-producers --topic NAME --partition N",
		Short:   "List the producers that a partition remembers",
		Example: "  kgo transactions describe-producers --topic orders --partition 3",
		Flags: func(flags *pflag.FlagSet) {
			addPartitionFlags(flags, &o.partition)
			flags.Int32Var(&o.broker, "broker-id", noBroker, "ask the replica on the broker of this `number`, not the leader")
		},
		Rules:  func(rules *cli.Rules) { rules.Required("topic", "partition") },
		Action: cli.Action{ReadOnly: true, Admin: o.describe},
	})
}

func (o *producersOptions) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	describe, err := producersFrom(ctx, a, o.broker)
	if err != nil {
		return nil, err
	}
	found := describe(ctx, o.partition)[0]
	if found.Err != nil {
		return nil, fmt.Errorf("%v: %w", o.partition, found.Err)
	}
	return producers{output.Map(found.Producers, producerEntryOf)}, nil
}

type producers struct {
	Producers []producerEntry `json:"producers"`
}

type producerEntry struct {
	ID               int64  `json:"producer_id"`
	Epoch            int16  `json:"producer_epoch"`
	CoordinatorEpoch *int32 `json:"coordinator_epoch"`
	LastSequence     int32  `json:"last_sequence"`
	LastMillis       *int64 `json:"last_timestamp_ms"`
	// StartOffset is null unless the producer has an open transaction.
	StartOffset *int64 `json:"start_offset"`
}

func producerEntryOf(p admin.Producer) producerEntry {
	return producerEntry{
		ID: p.ID, Epoch: p.Epoch, CoordinatorEpoch: output.Known(p.CoordinatorEpoch), LastSequence: p.LastSequence,
		LastMillis: output.Millis(p.LastTimestamp), StartOffset: output.Known(p.TransactionStart),
	}
}

func (r producers) Java(p *output.Printer) {
	table := output.NewTable("ProducerId", "ProducerEpoch", "LatestCoordinatorEpoch", "LastSequence", "LastTimestamp",
		"CurrentTransactionStartOffset")
	for _, e := range r.Producers {
		table.Add(output.Number(e.ID), output.Number(e.Epoch), output.OrMinusOne(e.CoordinatorEpoch),
			output.Number(e.LastSequence), output.OrMinusOne(e.LastMillis), orNone(e.StartOffset))
	}
	p.TabbedColumns(table)
}

func (r producers) Table(p *output.Printer) {
	table := output.NewTable("Producer id", "Epoch", "Last sequence", "Idle for", "Open from offset")
	for _, e := range r.Producers {
		table.Add(output.Number(e.ID), output.Number(e.Epoch), output.Number(e.LastSequence), age(p.Now(), e.LastMillis),
			output.IfKnown(e.StartOffset))
	}
	p.Table(table)
}
