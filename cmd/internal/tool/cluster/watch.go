package cluster

import (
	"context"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/health"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) watch(ctx context.Context, a *admin.Admin) (output.Result, error) {
	activity, err := o.tracker.Sample(ctx, a, o.env.Now)
	if activity == nil {
		return nil, err
	}
	return sample{activity}, err
}

type sample struct{ *health.Activity }

func (s sample) Java(p *output.Printer) { s.Table(p) }

func (s sample) Table(p *output.Printer) {
	brokers := output.NewTable("Broker", "State", "Leaders", "Replicas", "In/s", "Out/s", "Size")
	for _, b := range s.Brokers {
		state := "down"
		if b.Live {
			state = "live"
		}
		brokers.Add(output.Number(b.ID), state, output.Number(b.Leaders), output.Number(b.Replicas),
			output.Optional(b.In, output.Rate), output.Optional(b.Out, output.Rate), output.Optional(b.Bytes, output.Bytes))
	}
	p.Table(brokers)

	const shown = 10 // A screen is redrawn, and cannot be scrolled.
	lagging := output.NewTable("Partition", "Broker", "Replica", "Behind", "Caught up in")
	for _, r := range s.Lagging[:min(len(s.Lagging), shown)] {
		lagging.Add(fmt.Sprintf("%s-%d", r.Topic, r.Partition), output.Number(r.Broker), r.State,
			output.Optional(r.BytesBehind, output.Bytes), outlook(r))
	}
	if !lagging.Empty() {
		p.Table(lagging)
	}
	if len(s.Lagging) > shown {
		p.Printf("%d more replicas are out of sync.\n", len(s.Lagging)-shown)
	}
	p.Println(verdict(s.Snapshot))
}

func outlook(r health.LaggingReplica) string {
	if r.Stuck {
		return "stuck"
	}
	return output.Optional(r.SecondsToCatchUp, func(seconds float64) string {
		return output.Duration(time.Duration(seconds * float64(time.Second)))
	})
}
