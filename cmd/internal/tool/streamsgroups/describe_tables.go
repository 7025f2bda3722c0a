package streamsgroups

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// Java shows neither members nor offsets of a group without members, and only the offsets of active tasks.
func (d description) Java(p *output.Printer) {
	for _, g := range d.described() {
		switch {
		case d.view == "state":
			if g.State == admin.GroupEmpty {
				p.Printf("\nError: Streams group '%s' has no active members.\n", g.ID)
			}
			p.Columns(stateTable(d.verbose, g))
		case len(g.Members) == 0:
		case d.view == "members":
			p.Columns(memberTable(d.verbose, g))
		default:
			idle := func(r partitionRow) bool { return r.Member == "" }
			p.Columns(offsetTable(d.verbose, slices.DeleteFunc(partitionRows(g), idle)))
		}
	}
}

func (d description) Table(p *output.Printer) {
	groups := d.described()
	switch d.view {
	case "state":
		p.Table(stateTable(d.verbose, groups...))
	case "members":
		p.Table(memberTable(d.verbose, groups...))
	default:
		p.Table(offsetTable(true, partitionRows(groups...)))
	}
}

func (d description) described() []group {
	return slices.DeleteFunc(slices.Clone(d.Groups), func(g group) bool { return g.details == nil })
}

func stateTable(verbose bool, groups ...group) *output.Table {
	return output.Tabulate(groups,
		output.Fitted("GROUP", 15, func(g group) string { return g.ID }),
		output.Fitted("COORDINATOR (ID)", 25, func(g group) string { return g.coordinator }),
		output.Fitted("ASSIGNOR", 15, func(g group) string { return g.Assignor }),
		output.Fixed("STATE", 25, func(g group) string { return string(g.State) }),
		output.Fixed("GROUP-EPOCH", 15, func(g group) string { return output.Number(g.Epoch) }).If(verbose),
		output.Fixed("TARGET-ASSIGNMENT-EPOCH", 25, func(g group) string { return output.Number(g.TargetEpoch) }).If(verbose),
		output.Fixed("#MEMBERS", 0, func(g group) string { return output.Number(len(g.Members)) }),
	)
}

type partitionRow struct {
	group string
	partition
}

func partitionRows(groups ...group) (rows []partitionRow) {
	for _, g := range groups {
		for _, p := range g.Partitions {
			rows = append(rows, partitionRow{g.ID, p})
		}
	}
	return rows
}

func offsetTable(verbose bool, rows []partitionRow) *output.Table {
	type row = partitionRow
	lagWidth := 0
	if verbose {
		lagWidth = 15
	}
	return output.Tabulate(rows,
		output.Fitted("GROUP", 15, func(r row) string { return r.group }),
		output.Fitted("TOPIC", 15, func(r row) string { return r.Topic }),
		output.Fixed("PARTITION", 10, func(r row) string { return output.Number(r.Partition) }),
		output.Fixed("CURRENT-OFFSET", 15, func(r row) string { return output.IfKnown(r.Offset) }).If(verbose),
		output.Fixed("LEADER-EPOCH", 15, func(r row) string { return output.IfKnown(r.LeaderEpoch) }).If(verbose),
		output.Fixed("LOG-END-OFFSET", 15, func(r row) string { return output.IfKnown(r.End) }).If(verbose),
		output.Fixed("OFFSET-LAG", lagWidth, func(r row) string { return output.IfKnown(r.Lag) }),
	)
}

type memberRow struct {
	group
	member member
}

func memberTable(verbose bool, groups ...group) *output.Table {
	type row = memberRow
	var rows []row
	for _, g := range groups {
		for _, m := range g.Members {
			rows = append(rows, row{g, m})
		}
	}
	tasks := func(r row) string {
		if verbose {
			return r.member.Assignment.text("") + r.member.Target.text("TARGET-")
		}
		return r.member.Assignment.text("")
	}
	return output.Tabulate(rows,
		output.Fitted("GROUP", 15, func(r row) string { return r.ID }),
		output.Fixed("TARGET-ASSIGNMENT-EPOCH", 25, func(r row) string { return output.Number(r.TargetEpoch) }).If(verbose),
		// Java pads this column to 15, and puts no space after it.
		output.Fixed("TOPOLOGY-EPOCH", 14, func(r row) string { return output.IfKnown(r.TopologyEpoch) }).If(verbose),
		output.Fitted("MEMBER", 15, func(r row) string { return r.member.ID }),
		output.Fixed("MEMBER-PROTOCOL", 15, func(r row) string { return r.member.Protocol }).If(verbose),
		output.Fixed("MEMBER-EPOCH", 15, func(r row) string { return output.Number(r.member.Epoch) }).If(verbose),
		output.Fitted("PROCESS", 15, func(r row) string { return r.member.ProcessID }),
		output.Fitted("CLIENT-ID", 15, func(r row) string { return r.member.ClientID }),
		output.Fixed("ASSIGNMENTS", 0, tasks),
	)
}

// text is like "ACTIVE: 0:[0,1]; 1:[0]; STANDBY: 1:[1]; ".
func (a assignment) text(prefix string) string {
	var text strings.Builder
	for i, tasks := range []map[string][]int32{a.Active, a.Standby, a.Warmup} {
		if len(tasks) > 0 {
			text.WriteString(prefix + []string{"ACTIVE", "STANDBY", "WARMUP"}[i] + ": ")
		}
		for _, subtopology := range slices.Sorted(maps.Keys(tasks)) {
			fmt.Fprintf(&text, "%s:[%s]; ", subtopology, output.Numbers(tasks[subtopology]))
		}
	}
	return text.String()
}
