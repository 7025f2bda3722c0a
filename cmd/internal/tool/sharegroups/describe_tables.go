package sharegroups

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// table is nil if there would be no row, and then prints why not.
func (d description) table(p *output.Printer, group admin.ShareProgress) *output.Table {
	o := d.options
	if group.State == admin.GroupEmpty && (o.members || o.withState) {
		p.Notice(fmt.Sprintf("\nShare group '%s' has no active members.", group.ID))
	}
	switch {
	case o.withState:
		return stateTable(group.Group, o.verbose)
	case o.members && len(group.Members) == 0:
		return nil
	case o.members:
		return membersTable(group.Group, o.verbose)
	case len(group.Partitions) == 0:
		p.Printf("\nShare group '%s' has no offset information.\n", group.ID)
		return nil
	default:
		return offsetsTable(group, o.verbose)
	}
}

func offsetsTable(group admin.ShareProgress, verbose bool) *output.Table {
	type row = admin.SharePartition
	return output.Tabulate(group.Partitions,
		output.Fitted("GROUP", 15, func(row) string { return group.ID }),
		output.Fitted("TOPIC", 15, func(p row) string { return p.Topic }),
		output.Fixed("PARTITION", 10, func(p row) string { return output.Number(p.Partition) }),
		output.Fixed("LEADER-EPOCH", 13, func(p row) string { return output.OrMissing(p.LeaderEpoch) }).If(verbose),
		output.Fixed("START-OFFSET", 13, func(p row) string { return output.OrMissing(p.StartOffset) }),
		output.Fixed("LAG", 0, func(p row) string { return output.OrMissing(p.Lag) }),
	)
}

func membersTable(group admin.Group, verbose bool) *output.Table {
	type row = admin.Member
	return output.Tabulate(group.Members,
		output.Fitted("GROUP", 15, func(row) string { return group.ID }),
		output.Fitted("CONSUMER-ID", 15, func(m row) string { return m.ID }),
		output.Fitted("HOST", 15, func(m row) string { return m.Host }),
		output.Fitted("CLIENT-ID", 15, func(m row) string { return m.ClientID }),
		output.Fixed("#PARTITIONS", 12, func(m row) string { return output.Number(len(m.Assignment)) }),
		output.Fixed("MEMBER-EPOCH", 13, func(m row) string { return output.Number(m.Epoch) }).If(verbose),
		output.Fixed("ASSIGNMENT", 0, assignmentOf),
	)
}

// assignmentOf is in Java's form, such as a:0,1;b:2.
func assignmentOf(member admin.Member) string {
	var topics []string
	for topic, ids := range bytopic.Group(member.Assignment) {
		topics = append(topics, topic+":"+output.Numbers(ids))
	}
	slices.Sort(topics)
	return strings.Join(topics, ";")
}

func stateTable(group admin.Group, verbose bool) *output.Table {
	type row = admin.Group
	return output.Tabulate([]row{group},
		output.Fitted("GROUP", 15, func(g row) string { return g.ID }),
		output.Fitted("COORDINATOR (ID)", 25, func(g row) string {
			return fmt.Sprintf("%s:%d  (%d)", g.Coordinator.Host, g.Coordinator.Port, g.Coordinator.ID)
		}),
		output.Fixed("STATE", 15, func(g row) string { return string(g.State) }),
		output.Fixed("GROUP-EPOCH", 12, func(g row) string { return output.Number(g.Epoch) }).If(verbose),
		output.Fixed("ASSIGNMENT-EPOCH", 17, func(g row) string { return output.Number(g.TargetEpoch) }).If(verbose),
		output.Fixed("#MEMBERS", 0, func(g row) string { return output.Number(len(g.Members)) }),
	)
}
