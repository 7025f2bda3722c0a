package groups

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func offsetsTable(group progress, verbose, withAge bool) *output.Table {
	type row = admin.PartitionProgress
	owner := func(p row) admin.Member {
		if p.Owner == nil {
			return admin.Member{ID: output.Missing, Host: output.Missing, ClientID: output.Missing}
		}
		return *p.Owner
	}
	return output.Tabulate(group.Partitions,
		output.Fitted("GROUP", 15, func(row) string { return group.ID }),
		output.Fitted("TOPIC", 15, func(p row) string { return p.Topic }),
		output.Fixed("PARTITION", 10, func(p row) string { return output.Number(p.Partition) }),
		output.Fixed("LEADER-EPOCH", 15, func(p row) string { return output.OrMissing(p.Committed.LeaderEpoch) }).If(verbose),
		output.Fixed("CURRENT-OFFSET", 15, func(p row) string { return output.OrMissing(p.Committed.Offset) }),
		output.Fixed("LOG-END-OFFSET", 15, func(p row) string { return output.OrMissing(p.End) }),
		output.Fixed("LAG", 15, func(p row) string {
			if lag, known := p.Lag(); known {
				return output.Number(lag)
			}
			return output.Missing
		}),
		output.Fixed("AGE", 10, func(p row) string {
			if age, read := group.ages[p.TopicPartition]; read && age.Err == nil {
				return output.Duration(age.Duration)
			}
			return output.Missing
		}).If(withAge),
		output.Fitted("CONSUMER-ID", 15, func(p row) string { return owner(p).ID }),
		output.Fitted("HOST", 15, func(p row) string { return owner(p).Host }),
		output.Fixed("CLIENT-ID", 0, func(p row) string { return owner(p).ClientID }),
	)
}

func membersTable(group admin.Group, verbose bool) *output.Table {
	type row = admin.Member
	static := slices.ContainsFunc(group.Members, func(m row) bool { return m.InstanceID != "" })
	mixed := slices.ContainsFunc(group.Members, func(m row) bool { return m.Type != group.Members[0].Type })
	return output.Tabulate(group.Members,
		output.Fitted("GROUP", 15, func(row) string { return group.ID }),
		output.Fitted("CONSUMER-ID", 15, func(m row) string { return m.ID }),
		output.Fitted("GROUP-INSTANCE-ID", 17, func(m row) string { return m.InstanceID }).If(static),
		output.Fitted("HOST", 15, func(m row) string { return m.Host }),
		output.Fitted("CLIENT-ID", 15, func(m row) string { return m.ClientID }),
		output.Fixed("#PARTITIONS", 15, func(m row) string { return output.Number(len(m.Assignment)) }),
		output.Fixed("", 0, func(row) string { return "" }).If(!verbose),
		output.Fixed("CURRENT-EPOCH", 15, func(m row) string { return output.OrMissing(m.Epoch) }).If(verbose),
		output.Fitted("CURRENT-ASSIGNMENT", 20, func(m row) string { return assignment(m.Assignment) }).If(verbose),
		output.Fixed("TARGET-EPOCH", 15, func(row) string { return output.OrMissing(group.TargetEpoch) }).If(verbose),
		output.Fitted("TARGET-ASSIGNMENT", 20, func(m row) string { return assignment(m.Target) }).If(verbose),
		output.Fixed("UPGRADED", 0, func(m row) string { return fmt.Sprint(m.Type == admin.ConsumerGroup) }).
			If(verbose && mixed),
	)
}

// assignment is Java's form, such as a:0,1;b:2.
func assignment(partitions []client.TopicPartition) string {
	var topics []string
	for topic, ids := range bytopic.Group(partitions) {
		topics = append(topics, topic+":"+output.Numbers(ids))
	}
	slices.Sort(topics)
	return cmp.Or(strings.Join(topics, ";"), output.Missing)
}

func stateTable(group admin.Group, verbose bool) *output.Table {
	type row = admin.Group
	return output.Tabulate([]row{group},
		output.Fitted("GROUP", 15, func(g row) string { return g.ID }),
		output.Fitted("COORDINATOR (ID)", 25, func(g row) string {
			return fmt.Sprintf("%s:%d  (%d)", g.Coordinator.Host, g.Coordinator.Port, g.Coordinator.ID)
		}),
		output.Fixed("ASSIGNMENT-STRATEGY", 20, func(g row) string { return cmp.Or(g.Assignor, output.Missing) }),
		output.Fixed("STATE", 20, func(g row) string { return string(g.State) }),
		output.Fixed("GROUP-EPOCH", 15, func(g row) string { return output.OrMissing(g.Epoch) }).If(verbose),
		output.Fixed("TARGET-ASSIGNMENT-EPOCH", 25, func(g row) string { return output.OrMissing(g.TargetEpoch) }).
			If(verbose),
		output.Fixed("#MEMBERS", 0, func(g row) string { return output.Number(len(g.Members)) }),
	)
}
