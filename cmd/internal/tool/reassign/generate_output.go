package reassign

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// proposal is a plan that --execute takes, with an account of it.
type proposal struct {
	Moves         int    `json:"moves"`
	MovedBytes    *int64 `json:"moved_bytes"`
	LeaderChanges int    `json:"leader_changes"`
	// These two count the planned topics only.
	FullestBytes *int64         `json:"fullest_broker_bytes"`
	BoundBytes   *int64         `json:"fullest_broker_bound_bytes"`
	Brokers      []brokerChange `json:"brokers"`
	planDocument
}

type brokerChange struct {
	ID     int32         `json:"id"`
	Rack   string        `json:"rack,omitempty"`
	Before snapshot.Load `json:"before"`
	After  snapshot.Load `json:"after"`
}

func documentOf(placements []assign.Placement, disks snapshot.Disks) planDocument {
	document := newPlanDocument()
	for _, p := range placements {
		document.add(client.TopicPartition{Topic: p.Topic, Partition: p.Partition}, p.Replicas, disks)
	}
	return document
}

func (o *options) printPlan(taken *snapshot.Snapshot, request assign.Rebalance, plan assign.Plan, untouched []assign.Placement) {
	p := proposal{Moves: plan.Moves, LeaderChanges: plan.LeaderChanges, planDocument: documentOf(plan.Partitions, snapshot.Disks{})}
	if o.Output == cli.Java {
		o.Println("Current partition replica assignment\n" + cli.CompactJSON(documentOf(request.Partitions, taken.Disks)))
		o.Println("\nProposed partition reassignment configuration\n" + cli.CompactJSON(p.planDocument))
		return
	}

	racks := map[int32]string{}
	for _, broker := range slices.Concat(taken.Live(), request.Brokers) {
		racks[broker.ID] = cmp.Or(broker.Rack, racks[broker.ID])
	}
	sized := taken.HasSizes()
	before := snapshot.Loads(taken.Placements(), slices.Collect(maps.Keys(racks)), sized)
	ids := slices.Sorted(maps.Keys(before))
	after := snapshot.Loads(slices.Concat(untouched, plan.Partitions), ids, sized)
	for _, id := range ids {
		p.Brokers = append(p.Brokers, brokerChange{id, racks[id], *before[id], *after[id]})
	}
	if sized {
		p.MovedBytes, p.FullestBytes, p.BoundBytes = &plan.MovedBytes, &plan.FullestBytes, &plan.BoundBytes
	}
	if o.Output == cli.JSON {
		cli.PrintJSON(o.Env, p)
	} else {
		o.printProposal(p)
	}
}

func (o *options) printProposal(p proposal) {
	header, rows := []string{"Broker", "Rack", "When"}, [][]string{}
	for _, b := range p.Brokers {
		rows = append(rows, []string{cli.Number(b.ID), cmp.Or(b.Rack, cli.Missing), "before"}, []string{"", "", "after"})
	}
	column := func(title string, amount func(snapshot.Load) int64, text func(int64) string) {
		var most int64
		for _, b := range p.Brokers {
			most = max(most, amount(b.Before), amount(b.After))
		}
		cell := func(load snapshot.Load) string {
			return cli.Bar(cli.Share(amount(load), most), 8) + " " + text(amount(load))
		}
		for i, b := range p.Brokers {
			rows[2*i], rows[2*i+1] = append(rows[2*i], cell(b.Before)), append(rows[2*i+1], cell(b.After))
		}
		header = append(header, title)
	}
	column("Replicas", func(l snapshot.Load) int64 { return l.Replicas }, cli.Number)
	column("Leaders", func(l snapshot.Load) int64 { return l.Leaders }, cli.Number)
	summary := fmt.Sprintf("%d move%s", p.Moves, cli.Plural(p.Moves))
	if p.MovedBytes != nil {
		column("Bytes", snapshot.Load.Size, cli.Bytes)
		summary += ", " + cli.Bytes(*p.MovedBytes) + " to copy"
	}
	o.PrintTable(header, rows)
	o.Println(fmt.Sprintf("%s, %d new preferred leader%s.", summary, p.LeaderChanges, cli.Plural(p.LeaderChanges)))
	if o.balance == "bytes" && p.MovedBytes != nil {
		o.Println(fmt.Sprintf("Balancing bytes is a heuristic. The fullest broker gets %s of these topics, %.1f%% above the lower bound of %s.",
			cli.Bytes(*p.FullestBytes), 100*cli.Share(*p.FullestBytes-*p.BoundBytes, *p.BoundBytes), cli.Bytes(*p.BoundBytes)))
	}
}
