package reassign

import (
	"cmp"
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/assign"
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
	rollout.File

	current []assign.Placement
	disks   snapshot.Disks
	byBytes bool
}

type brokerChange struct {
	ID     int32         `json:"id"`
	Rack   string        `json:"rack,omitempty"`
	Before snapshot.Load `json:"before"`
	After  snapshot.Load `json:"after"`
}

func newProposal(cluster *snapshot.Snapshot, plan rollout.Proposal, racks rollout.Racks, byBytes bool) proposal {
	p := proposal{
		Moves: plan.Moves, LeaderChanges: plan.LeaderChanges, File: rollout.FileOf(plan.Partitions, snapshot.Disks{}),
		current: plan.Current, disks: cluster.Disks, byBytes: byBytes,
	}
	sized := cluster.HasSizes()
	before := snapshot.Loads(cluster.Placements(), slices.Collect(maps.Keys(racks)), sized)
	ids := slices.Sorted(maps.Keys(before))
	after := snapshot.Loads(slices.Concat(plan.Untouched, plan.Partitions), ids, sized)
	for _, id := range ids {
		p.Brokers = append(p.Brokers, brokerChange{ID: id, Rack: racks[id], Before: *before[id], After: *after[id]})
	}
	if sized {
		p.MovedBytes = &plan.MovedBytes
		p.FullestBytes = &plan.FullestBytes
		p.BoundBytes = &plan.BoundBytes
	}
	return p
}

func (p proposal) Java(out *output.Printer) {
	out.Println("Current partition replica assignment\n" + output.CompactJSON(rollout.FileOf(p.current, p.disks)))
	out.Println("\nProposed partition reassignment configuration\n" + output.CompactJSON(p.File))
}

// loadRow is a broker before or after the plan.
type loadRow struct {
	broker, rack, when string
	load               snapshot.Load
}

func (p proposal) Table(out *output.Printer) {
	var rows []loadRow
	for _, b := range p.Brokers {
		rows = append(rows,
			loadRow{broker: output.Number(b.ID), rack: cmp.Or(b.Rack, output.Missing), when: "before", load: b.Before},
			loadRow{when: "after", load: b.After})
	}
	out.Table(output.Tabulate(rows,
		output.Fitted("Broker", 0, func(row loadRow) string { return row.broker }),
		output.Fitted("Rack", 0, func(row loadRow) string { return row.rack }),
		output.Fitted("When", 0, func(row loadRow) string { return row.when }),
		barColumn("Replicas", rows, func(l snapshot.Load) int64 { return l.Replicas }, output.Number),
		barColumn("Leaders", rows, func(l snapshot.Load) int64 { return l.Leaders }, output.Number),
		barColumn("Bytes", rows, snapshot.Load.Size, output.Bytes).If(p.MovedBytes != nil),
	))

	out.Printf("%d move%s", p.Moves, output.Plural(p.Moves))
	if p.MovedBytes != nil {
		out.Printf(", %s to copy", output.Bytes(*p.MovedBytes))
	}
	out.Printf(", %d new preferred leader%s.\n", p.LeaderChanges, output.Plural(p.LeaderChanges))
	if p.byBytes && p.MovedBytes != nil {
		excess := 100 * output.Share(*p.FullestBytes-*p.BoundBytes, *p.BoundBytes)
		out.Printf("Balancing bytes is a heuristic. The fullest broker gets %s of these topics, "+
			"%.1f%% above the lower bound of %s.\n", output.Bytes(*p.FullestBytes), excess, output.Bytes(*p.BoundBytes))
	}
}

func barColumn(
	title string, rows []loadRow, amount func(snapshot.Load) int64, text func(int64) string,
) output.Column[loadRow] {
	var most int64
	for _, row := range rows {
		most = max(most, amount(row.load))
	}
	return output.Fitted(title, 0, func(row loadRow) string {
		return output.Bar(output.Share(amount(row.load), most), 8) + " " + text(amount(row.load))
	})
}
