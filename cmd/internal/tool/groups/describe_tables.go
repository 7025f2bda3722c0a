package groups

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (o *options) offsetsTable(group admin.GroupProgress) ([]cli.Column, [][]string) {
	type row = admin.PartitionProgress
	owner := func(p row) admin.Member {
		if p.Owner == nil {
			return admin.Member{ID: cli.Missing, Host: cli.Missing, ClientID: cli.Missing}
		}
		return *p.Owner
	}
	return tabulate(group.Partitions, []field[row]{
		{fitted("GROUP", 15), true, func(row) string { return group.ID }},
		{fitted("TOPIC", 15), true, func(p row) string { return p.Topic }},
		{fixed("PARTITION", 10), true, func(p row) string { return cli.Number(p.Partition) }},
		{fixed("LEADER-EPOCH", 15), o.verbose, func(p row) string { return cli.OrMissing(p.Committed.LeaderEpoch) }},
		{fixed("CURRENT-OFFSET", 15), true, func(p row) string { return cli.OrMissing(p.Committed.Offset) }},
		{fixed("LOG-END-OFFSET", 15), true, func(p row) string { return cli.OrMissing(p.End) }},
		{fixed("LAG", 15), true, func(p row) string {
			if lag, known := p.Lag(); known {
				return cli.Number(lag)
			}
			return cli.Missing
		}},
		{fitted("CONSUMER-ID", 15), true, func(p row) string { return owner(p).ID }},
		{fitted("HOST", 15), true, func(p row) string { return owner(p).Host }},
		{fixed("CLIENT-ID", 0), true, func(p row) string { return owner(p).ClientID }},
	})
}

func (o *options) membersTable(group admin.GroupProgress) ([]cli.Column, [][]string) {
	type row = admin.Member
	static := slices.ContainsFunc(group.Members, func(m row) bool { return m.InstanceID != "" })
	mixed := slices.ContainsFunc(group.Members, func(m row) bool { return m.Type != group.Members[0].Type })
	return tabulate(group.Members, []field[row]{
		{fitted("GROUP", 15), true, func(row) string { return group.ID }},
		{fitted("CONSUMER-ID", 15), true, func(m row) string { return m.ID }},
		{fitted("GROUP-INSTANCE-ID", 17), static, func(m row) string { return m.InstanceID }},
		{fitted("HOST", 15), true, func(m row) string { return m.Host }},
		{fitted("CLIENT-ID", 15), true, func(m row) string { return m.ClientID }},
		{fixed("#PARTITIONS", 15), true, func(m row) string { return cli.Number(len(m.Assignment)) }},
		{fixed("", 0), !o.verbose, func(row) string { return "" }},
		{fixed("CURRENT-EPOCH", 15), o.verbose, func(m row) string { return cli.OrMissing(m.Epoch) }},
		{fitted("CURRENT-ASSIGNMENT", 20), o.verbose, func(m row) string { return assignment(m.Assignment) }},
		{fixed("TARGET-EPOCH", 15), o.verbose, func(row) string { return cli.OrMissing(group.TargetEpoch) }},
		{fitted("TARGET-ASSIGNMENT", 20), o.verbose, func(m row) string { return assignment(m.Target) }},
		{fixed("UPGRADED", 0), o.verbose && mixed, func(m row) string { return fmt.Sprint(m.Type == admin.ConsumerGroup) }},
	})
}

// assignment is Java's form, such as a:0,1;b:2.
func assignment(partitions []client.TopicPartition) string {
	var topics []string
	for topic, ids := range bytopic.Group(partitions) {
		topics = append(topics, topic+":"+cli.Numbers(ids))
	}
	slices.Sort(topics)
	return cmp.Or(strings.Join(topics, ";"), cli.Missing)
}

func (o *options) stateTable(group admin.GroupProgress) ([]cli.Column, [][]string) {
	type row = admin.Group
	return tabulate([]row{group.Group}, []field[row]{
		{fitted("GROUP", 15), true, func(g row) string { return g.ID }},
		{fitted("COORDINATOR (ID)", 25), true, func(g row) string {
			return fmt.Sprintf("%s:%d  (%d)", g.Coordinator.Host, g.Coordinator.Port, g.Coordinator.ID)
		}},
		{fixed("ASSIGNMENT-STRATEGY", 20), true, func(g row) string { return cmp.Or(g.Assignor, cli.Missing) }},
		{fixed("STATE", 20), true, func(g row) string { return string(g.State) }},
		{fixed("GROUP-EPOCH", 15), o.verbose, func(g row) string { return cli.OrMissing(g.Epoch) }},
		{fixed("TARGET-ASSIGNMENT-EPOCH", 25), o.verbose, func(g row) string { return cli.OrMissing(g.TargetEpoch) }},
		{fixed("#MEMBERS", 0), true, func(g row) string { return cli.Number(len(g.Members)) }},
	})
}
