// Package quorum is kgo metadata-quorum, which stands in for kafka-metadata-quorum.
package quorum

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	command := cli.Group("metadata-quorum", "Describe, add and remove KRaft controllers (kafka-metadata-quorum)",
		newDescribe(env), newAdd(env), newRemove(env))
	command.Example = `  kgo metadata-quorum describe --status
  kgo metadata-quorum --bootstrap-controller c1:9093 describe --replication`
	return command
}

type describeOptions struct {
	cluster       connect.Cluster
	humanReadable bool
}

func newDescribe(env *cli.Env) *cobra.Command {
	o := &describeOptions{cluster: connect.Cluster{Env: env, Controllers: true}}
	return cli.Command{
		Use:     "describe --status|--replication",
		Short:   "Show the quorum's leader, and how far each node lags",
		Example: "  kgo metadata-quorum describe --replication --output table",
		Actions: []cli.Action{
			{Flag: "status", Help: "print a summary", ReadOnly: true, Admin: describeStatus},
			{Flag: "replication", Help: "print a row for each node", ReadOnly: true, Admin: o.describeReplication},
		},
		Flags: func(flags *pflag.FlagSet) {
			flags.BoolVar(&o.humanReadable, "human-readable", false, "with --replication, print times as ages")
			o.cluster.AddFlags(flags)
			cli.Argparse(flags)
		},
		Rules:           func(rules *cli.Rules) { rules.Needs("human-readable", "replication") },
		Cluster:         &o.cluster,
		FailureDocument: true,
	}.Build(env)
}

// node is a voter or an observer in both documents.
type node struct {
	ID int32 `json:"id"`
	// DirectoryID is null for the voters of a static quorum.
	DirectoryID *string  `json:"directory_id"`
	Role        string   `json:"role"`
	Endpoints   []string `json:"endpoints"`
	// The rest is null if the leader has not heard from the node.
	LogEndOffset       *int64 `json:"log_end_offset"`
	Lag                *int64 `json:"lag"`
	LastFetchMillis    *int64 `json:"last_fetch_timestamp_ms"`
	LastCaughtUpMillis *int64 `json:"last_caught_up_timestamp_ms"`

	replica admin.QuorumReplica
}

func nodesOf(quorum admin.Quorum, replicas []admin.QuorumReplica, role string) []node {
	leader := quorum.LeaderReplica()
	return output.Map(replicas, func(r admin.QuorumReplica) node {
		n := node{
			ID: r.ID, Role: role, Endpoints: output.Map(r.Listeners, admin.Listener.String),
			LogEndOffset:    output.Known(r.LogEndOffset),
			LastFetchMillis: output.Millis(r.LastFetch), LastCaughtUpMillis: output.Millis(r.LastCaughtUp), replica: r,
		}
		if r.ID == leader.ID && r.Directory == leader.Directory {
			n.Role = leaderRole
		}
		if r.Directory != (admin.DirectoryID{}) {
			n.DirectoryID = new(r.Directory.String())
		}
		if n.LogEndOffset != nil {
			n.Lag = new(leader.LogEndOffset - r.LogEndOffset)
		}
		return n
	})
}

// The roles, in Java's words.
const (
	leaderRole   = "Leader"
	followerRole = "Follower"
	observerRole = "Observer"
)
