package reassign

import (
	"context"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	moving, err := a.ListReassignments(ctx)
	if err != nil {
		return nil, err
	}
	return listing{output.Map(moving, func(m admin.Reassignment) moveEntry {
		return moveEntry{
			Topic: m.Topic, Partition: m.Partition,
			Replicas: m.Replicas, Adding: output.List(m.Adding), Removing: output.List(m.Removing),
		}
	})}, nil
}

const noMoves = "No partition reassignments found."

type listing struct {
	Partitions []moveEntry `json:"partitions"`
}

type moveEntry struct {
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	Replicas  []int32 `json:"replicas"`
	Adding    []int32 `json:"adding"`
	Removing  []int32 `json:"removing"`
}

func (l listing) Java(p *output.Printer) {
	if len(l.Partitions) == 0 {
		p.Println(noMoves)
		return
	}
	p.Println("Current partition reassignments:")
	for _, m := range l.Partitions {
		p.Printf("%s-%d: replicas: %s.", m.Topic, m.Partition, output.Numbers(m.Replicas))
		if len(m.Adding) > 0 {
			p.Printf(" adding: %s.", output.Numbers(m.Adding))
		}
		if len(m.Removing) > 0 {
			p.Printf(" removing: %s.", output.Numbers(m.Removing))
		}
		p.Println("")
	}
}

func (l listing) Table(p *output.Printer) {
	if len(l.Partitions) == 0 {
		p.Println(noMoves)
		return
	}
	table := output.NewTable("Topic", "Partition", "Replicas", "Adding", "Removing")
	for _, m := range l.Partitions {
		table.Add(m.Topic, output.Number(m.Partition),
			output.Numbers(m.Replicas), output.Numbers(m.Adding), output.Numbers(m.Removing))
	}
	p.Table(table)
}
