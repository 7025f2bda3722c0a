package transactions

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func newDescribe(env *cli.Env) *cobra.Command {
	var id string
	return build(&connect.Cluster{Env: env}, cli.Command{
		Use:     "describe --transactional-id ID",
		Short:   "Show one transactional id's state and partitions",
		Example: "  kgo transactions describe --transactional-id billing-1",
		Flags:   func(flags *pflag.FlagSet) { flags.StringVar(&id, "transactional-id", "", "the transactional `id`") },
		Rules:   func(rules *cli.Rules) { rules.Check(id != "", "--transactional-id is required") },
		Action: cli.Action{ReadOnly: true, Admin: func(ctx context.Context, a *admin.Admin) (output.Result, error) {
			transaction := a.DescribeTransactions(ctx, id)[0]
			if transaction.Err != nil {
				return nil, transaction.Err
			}
			return newDescription(transaction, env.Now()), nil
		}},
	})
}

type description struct {
	listEntry
	ProducerEpoch int16 `json:"producer_epoch"`
	TimeoutMillis int64 `json:"timeout_ms"`
	// These two are null if no transaction has begun.
	StartMillis    *int64           `json:"start_time_ms"`
	DurationMillis *int64           `json:"duration_ms"`
	Partitions     []partitionEntry `json:"partitions"`
}

type partitionEntry struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
}

func (p partitionEntry) String() string { return client.TopicPartition(p).String() }

func newDescription(t admin.Transaction, now time.Time) description {
	d := description{
		listEntry: listEntryOf(t.TransactionListing), ProducerEpoch: t.ProducerEpoch,
		TimeoutMillis: t.Timeout.Milliseconds(), StartMillis: output.Millis(t.Started),
		Partitions: output.Map(t.Partitions, func(tp client.TopicPartition) partitionEntry { return partitionEntry(tp) }),
	}
	if !t.Started.IsZero() {
		d.DurationMillis = new(now.Sub(t.Started).Milliseconds())
	}
	return d
}

func (d description) Java(p *output.Printer) {
	table := output.NewTable("CoordinatorId", "TransactionalId", "ProducerId", "ProducerEpoch", "TransactionState",
		"TransactionTimeoutMs", "CurrentTransactionStartTimeMs", "TransactionDurationMs", "TopicPartitions")
	table.Add(output.Number(d.Coordinator), d.ID, output.Number(d.ProducerID), output.Number(d.ProducerEpoch), d.State,
		output.Number(d.TimeoutMillis), orNone(d.StartMillis), orNone(d.DurationMillis), output.Join(d.Partitions, ","))
	p.TabbedColumns(table)
}

func (d description) Table(p *output.Printer) {
	table := output.NewTable("Transactional id", "State", "Began", "Timeout", "Producer (epoch)")
	began := output.Optional(d.DurationMillis, func(n int64) string { return output.Duration(cli.Millis(n)) + " ago" })
	table.Add(d.ID, d.State, began, output.Duration(cli.Millis(d.TimeoutMillis)),
		fmt.Sprintf("%d (%d)", d.ProducerID, d.ProducerEpoch))
	p.Table(table)
	p.Printf("Coordinator: broker %d\n", d.Coordinator)
	p.Println("Partitions: " + cmp.Or(output.Join(d.Partitions, ", "), "none"))
}
