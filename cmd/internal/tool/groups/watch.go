package groups

import (
	"cmp"
	"context"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/lag"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) watch(ctx context.Context, a *admin.Admin) (output.Result, error) {
	groups, err := o.lookUp(ctx, a, true)
	now := o.Env.Now()
	return trends{Time: now, Groups: o.tracker.Add(now, groups)}, err
}

type trends struct {
	Time   time.Time   `json:"time"`
	Groups []lag.Trend `json:"groups"`
}

func (t trends) Java(p *output.Printer) { t.Table(p) }

func (t trends) Table(p *output.Printer) {
	table := output.NewTable("Group", "Topic", "Lag", "In/s", "Out/s", "Catches up", "Stuck partitions")
	for _, trend := range t.Groups {
		table.Add(trend.Group, trend.Topic, output.IfKnown(trend.Lag), output.Optional(trend.In, output.Rate),
			output.Optional(trend.Out, output.Rate), catchUp(trend), cmp.Or(output.Numbers(trend.Stuck), output.Missing))
	}
	p.Table(table)
}

func catchUp(trend lag.Trend) string {
	switch {
	case trend.CatchUp != nil && *trend.CatchUp == 0:
		return "done"
	case trend.CatchUp != nil:
		return "in " + output.Duration(time.Duration(min(*trend.CatchUp, 1e9)*float64(time.Second)))
	case trend.Lag == nil || trend.In == nil || trend.Out == nil:
		return output.Missing
	default:
		return "no"
	}
}
