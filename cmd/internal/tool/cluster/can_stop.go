package cluster

import (
	"cmp"
	"context"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/health"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) canStop(ctx context.Context, a *admin.Admin) (output.Result, error) {
	verdict, err := health.CanStop(ctx, a, o.stop)
	if err != nil && o.env.Format == output.FormatJSON {
		return output.OutcomeOf(err, "", ""), err
	} else if err != nil {
		return nil, err
	}
	return stopVerdict{verdict}, nil
}

type stopVerdict struct{ health.StopVerdict }

func (v stopVerdict) subject() string {
	return "node" + output.Plural(len(v.Nodes)) + " " + output.Numbers(v.Nodes)
}

func (v stopVerdict) Misses() []string {
	return output.Map(v.Reasons, func(reason string) string { return v.subject() + " cannot stop: " + reason })
}

func (v stopVerdict) Java(p *output.Printer) { v.Table(p) }

func (v stopVerdict) Table(p *output.Printer) {
	table := output.NewTable("Topic", "Partition", "Would be", "In sync", "Left", "Min")
	var waived int
	for _, risk := range v.Partitions {
		if risk.Waived {
			waived++
			continue
		}
		table.Add(risk.Topic, output.Number(risk.Partition), risk.Problem, output.Numbers(risk.ISR),
			cmp.Or(output.Numbers(risk.Remaining), "none"), output.Number(risk.MinISR))
	}
	if !table.Empty() {
		p.Table(table)
	}
	if waived > 0 {
		p.Println(output.Count(waived, "partition") + " with a single replica would be offline meanwhile.")
	}
	if v.CanStop {
		p.Println("It is safe to stop " + v.subject() + ".")
	}
}
