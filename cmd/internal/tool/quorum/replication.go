package quorum

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *describeOptions) describeReplication(ctx context.Context, a *admin.Admin) (output.Result, error) {
	quorum, err := a.DescribeQuorum(ctx)
	if err != nil {
		return nil, err
	}
	nodes := slices.Concat(nodesOf(quorum, quorum.Voters, followerRole), nodesOf(quorum, quorum.Observers, observerRole))
	roles := []string{leaderRole, followerRole, observerRole}
	slices.SortStableFunc(nodes, func(a, b node) int { return slices.Index(roles, a.Role) - slices.Index(roles, b.Role) })
	return replication{Nodes: nodes, leader: quorum.LeaderReplica(), humanReadable: o.humanReadable}, nil
}

type replication struct {
	Nodes []node `json:"nodes"`

	leader        admin.QuorumReplica
	humanReadable bool
}

// since is by the leader's clock, which stamps its own entry with the time of its reply. Java fails here if the
// caller's clock is behind.
func (r replication) since(millis int64) time.Duration {
	return max(r.leader.LastFetch.Sub(time.UnixMilli(millis)), 0)
}

func (r replication) Java(p *output.Printer) {
	when := func(millis *int64) string {
		if millis != nil && r.humanReadable {
			return fmt.Sprintf("%d ms ago", r.since(*millis).Milliseconds())
		}
		return output.OrMinusOne(millis)
	}
	table := output.NewTable(
		"NodeId", "DirectoryId", "LogEndOffset", "Lag", "LastFetchTimestamp", "LastCaughtUpTimestamp", "Status")
	for _, n := range r.Nodes {
		end := n.replica.LogEndOffset
		table.Add(output.Number(n.ID), n.replica.Directory.String(), output.Number(end),
			output.Number(r.leader.LogEndOffset-end), when(n.LastFetchMillis), when(n.LastCaughtUpMillis), n.Role)
	}
	p.TabbedColumns(table)
}

func (r replication) Table(p *output.Printer) {
	ago := func(millis int64) string { return output.Duration(r.since(millis)) + " ago" }
	table := output.NewTable("Node", "Role", "Log end", "Lag", "Last fetch", "Caught up")
	for _, n := range r.Nodes {
		table.Add(output.Number(n.ID), n.Role, output.IfKnown(n.LogEndOffset), output.IfKnown(n.Lag),
			output.Optional(n.LastFetchMillis, ago), output.Optional(n.LastCaughtUpMillis, ago))
	}
	p.Table(table)
}
