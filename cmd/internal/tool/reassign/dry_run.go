package reassign

import (
	"context"
	"errors"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// tryPlan is --execute --dry-run.
func (o *options) tryPlan(ctx context.Context, a *admin.Admin, s *rollout.Status) (output.Result, error) {
	if err := o.setThrottles(ctx, a, s); err != nil {
		return nil, err
	}
	results := s.Reassign(ctx, a, s.Replicas, s.Dirs)
	tried := trial{output.Map(results, func(result admin.PartitionResult) triedMove {
		tp := result.TopicPartition
		move := triedMove{Topic: tp.Topic, Partition: tp.Partition, From: s.Origin(tp), To: s.Replicas[tp]}
		move.Status = output.StatusOf(result.Err, wouldBe(move.From, move.To))
		return move
	})}
	return tried, errors.Join(underHeading(reassignFailed, results), o.moveLogs(ctx, a, s.Dirs))
}

func wouldBe(from, to []int32) string {
	switch {
	case slices.Equal(from, to):
		return "same brokers"
	case len(from) == len(to) && len(snapshot.Without(to, from)) == 0:
		return "would be reordered"
	default:
		return "would be moved"
	}
}

type trial struct {
	Partitions []triedMove `json:"partitions"`
}

type triedMove struct {
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	From      []int32 `json:"from"`
	To        []int32 `json:"to"`
	output.Status
}

func (t trial) Java(p *output.Printer) { t.Table(p) }

func (t trial) Table(p *output.Printer) {
	table := output.NewTable("Topic", "Partition", "From", "To", "Status")
	for _, m := range t.Partitions {
		table.Add(m.Topic, output.Number(m.Partition), output.Numbers(m.From), output.Numbers(m.To), m.Status.Status)
	}
	p.Table(table)
}
