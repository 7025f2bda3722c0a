package quorum

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func describeStatus(ctx context.Context, a *admin.Admin) (output.Result, error) {
	quorum, err := a.DescribeQuorum(ctx)
	if err != nil {
		return nil, err
	}
	cluster, err := a.DescribeCluster(ctx)
	if err != nil {
		return nil, err
	}
	leader := quorum.LeaderReplica()
	last := leader
	for _, voter := range quorum.Voters {
		if voter.LogEndOffset < last.LogEndOffset {
			last = voter
		}
	}
	s := status{
		ClusterID: cluster.ID, Leader: quorum.Leader, LeaderEpoch: quorum.LeaderEpoch, HighWatermark: quorum.HighWatermark,
		MaxLag: leader.LogEndOffset - last.LogEndOffset,
		Voters: nodesOf(quorum, quorum.Voters, followerRole), Observers: nodesOf(quorum, quorum.Observers, observerRole),
	}
	if last.ID == leader.ID || !last.LastCaughtUp.IsZero() {
		s.MaxLagMillis = new(leader.LastCaughtUp.Sub(last.LastCaughtUp).Milliseconds())
	}
	return s, nil
}

type status struct {
	ClusterID     string `json:"cluster_id"`
	Leader        int32  `json:"leader"`
	LeaderEpoch   int32  `json:"leader_epoch"`
	HighWatermark int64  `json:"high_watermark"`
	// The lags are those of the voter that has the shortest log.
	MaxLag       int64  `json:"max_follower_lag"`
	MaxLagMillis *int64 `json:"max_follower_lag_ms"`
	Voters       []node `json:"voters"`
	Observers    []node `json:"observers"`
}

func (s status) Java(p *output.Printer) {
	line := func(name, value string) { p.Printf("%-24s%s\n", name+":", value) }
	line("ClusterId", s.ClusterID)
	line("LeaderId", output.Number(s.Leader))
	line("LeaderEpoch", output.Number(s.LeaderEpoch))
	line("HighWatermark", output.Number(s.HighWatermark))
	line("MaxFollowerLag", output.Number(s.MaxLag))
	line("MaxFollowerLagTimeMs", output.OrMinusOne(s.MaxLagMillis))
	line("CurrentVoters", "["+strings.Join(output.Map(s.Voters, javaNode), ", ")+"]")
	line("CurrentObservers", "["+strings.Join(output.Map(s.Observers, javaNode), ", ")+"]")
}

func javaNode(n node) string {
	text := `{"id": ` + output.Number(n.ID)
	if n.DirectoryID != nil {
		text += `, "directoryId": "` + *n.DirectoryID + `"`
	}
	if len(n.Endpoints) > 0 {
		text += `, "endpoints": ["` + strings.Join(n.Endpoints, `", "`) + `"]`
	}
	return text + "}"
}

func (s status) Table(p *output.Printer) {
	p.Printf("Cluster %s: leader %d in epoch %d, high watermark %d\n",
		output.Harmless(s.ClusterID), s.Leader, s.LeaderEpoch, s.HighWatermark)
	table := output.NewTable("Node", "Role", "Directory id", "Endpoints")
	for _, n := range slices.Concat(s.Voters, s.Observers) {
		directory := output.Optional(n.DirectoryID, func(id string) string { return id })
		table.Add(output.Number(n.ID), n.Role, directory, cmp.Or(strings.Join(n.Endpoints, " "), output.Missing))
	}
	p.Table(table)
	p.Printf("The slowest voter lags by %s.\n", output.Count(int(s.MaxLag), "record"))
}
