package transactions

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type listOptions struct {
	cluster          connect.Cluster
	longerThanMillis int64
	pattern          string
}

func newList(env *cli.Env) *cobra.Command {
	o := &listOptions{cluster: connect.Cluster{Env: env}}
	return build(&o.cluster, cli.Command{
		Use:     "list",
		Short:   "List transactional ids and their states",
		Example: "  kgo transactions list --duration-filter 5m",
		Flags: func(flags *pflag.FlagSet) {
			flags.Int64Var(&o.longerThanMillis, "duration-filter", -1,
				"only ids whose last transaction began over this many `milliseconds` ago")
			flags.StringVar(&o.pattern, "transactional-id-pattern", "", "only ids that match this `regex` whole")
		},
		Action: cli.Action{ReadOnly: true, Admin: o.list},
	})
}

func (o *listOptions) list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	filter := admin.TransactionFilter{Pattern: o.pattern}
	if o.longerThanMillis >= 0 {
		filter.LongerThan = new(cli.Millis(o.longerThanMillis))
	}
	found, err := a.ListTransactions(ctx, filter)
	if len(found) == 0 && err == nil {
		err = a.CheckTransactionsVisible(ctx)
	}
	if len(found) == 0 && err != nil {
		return nil, err
	}
	return listing{output.Map(found, listEntryOf)}, err
}

type listing struct {
	Transactions []listEntry `json:"transactions"`
}

type listEntry struct {
	ID          string `json:"transactional_id"`
	Coordinator int32  `json:"coordinator"`
	ProducerID  int64  `json:"producer_id"`
	State       string `json:"state"`
}

func listEntryOf(t admin.TransactionListing) listEntry {
	return listEntry{ID: t.ID, Coordinator: t.Coordinator, ProducerID: t.ProducerID, State: string(t.State)}
}

func tabulate(entries []listEntry, titles ...string) *output.Table {
	table := output.NewTable(titles...)
	for _, t := range entries {
		table.Add(t.ID, output.Number(t.Coordinator), output.Number(t.ProducerID), t.State)
	}
	return table
}

// Java has the ids by coordinator.
func (l listing) Java(p *output.Printer) {
	byCoordinator := func(a, b listEntry) int { return cmp.Compare(a.Coordinator, b.Coordinator) }
	entries := slices.SortedStableFunc(slices.Values(l.Transactions), byCoordinator)
	p.TabbedColumns(tabulate(entries, "TransactionalId", "Coordinator", "ProducerId", "TransactionState"))
}

func (l listing) Table(p *output.Printer) {
	p.Table(tabulate(l.Transactions, "Transactional id", "Coordinator", "Producer id", "State"))
}
