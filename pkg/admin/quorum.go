package admin

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// DirectoryID tells a node's metadata directory from an earlier one of the same node. A static quorum's voters have
// the zero one.
type DirectoryID [16]byte

// ParseDirectoryID reads the directory.id of a meta.properties file.
func ParseDirectoryID(text string) (DirectoryID, error) {
	id, err := client.ParseTopicID(text)
	if err != nil {
		return DirectoryID{}, fmt.Errorf("%q is not a directory id, which has 22 characters of base64", text)
	}
	return DirectoryID(id), nil
}

func (id DirectoryID) String() string { return client.TopicID(id).String() }

// Quorum is the KRaft controllers that keep a cluster's metadata, as their leader sees them.
type Quorum struct {
	Leader, LeaderEpoch int32
	HighWatermark       int64
	// Observers are brokers, and controllers that do not vote. Both lists are in the leader's order.
	Voters, Observers []QuorumReplica
}

// QuorumReplica is one node's copy of the metadata log.
type QuorumReplica struct {
	Voter
	// LogEndOffset is -1, and the times are zero, if the leader has not heard from the node.
	LogEndOffset            int64
	LastFetch, LastCaughtUp time.Time
}

// Voter is a controller as the quorum knows it.
type Voter struct {
	ID        int32
	Directory DirectoryID
	// Listeners are told for voters only, from Kafka 3.9 on.
	Listeners []Listener
}

// Listener is an address of a controller.
type Listener struct {
	Name, Host string
	Port       uint16
}

// String is the form of the setting listeners.
func (l Listener) String() string {
	return l.Name + "://" + net.JoinHostPort(l.Host, strconv.Itoa(int(l.Port)))
}

// LeaderReplica is the leader's entry in Voters, or in Observers while it is being removed.
func (q Quorum) LeaderReplica() QuorumReplica {
	for _, replica := range slices.Concat(q.Voters, q.Observers) {
		if replica.ID == q.Leader {
			return replica
		}
	}
	return QuorumReplica{Voter: Voter{ID: q.Leader}, LogEndOffset: q.HighWatermark}
}

// DescribeQuorum asks the active controller. On a cluster with ZooKeeper the error is kafka.UnsupportedVersion.
func (a *Admin) DescribeQuorum(ctx context.Context) (Quorum, error) {
	return retried(ctx, a, a.askQuorum)
}

func (a *Admin) askQuorum(ctx context.Context) (Quorum, error) {
	request := &kmsg.DescribeQuorumRequest{Topics: []kmsg.DescribeQuorumRequestTopic{
		{Topic: "__cluster_metadata", Partitions: []kmsg.DescribeQuorumRequestTopicPartition{{Partition: 0}}},
	}}
	reply, err := call[*kmsg.DescribeQuorumResponse](ctx, a, client.AnyBroker(), request)
	switch {
	case err != nil:
		return Quorum{}, err
	case reply.ErrorCode != 0:
		return Quorum{}, client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
	case len(reply.Topics) != 1 || len(reply.Topics[0].Partitions) != 1:
		return Quorum{}, wire.ErrMalformed
	}
	listeners := map[int32][]Listener{}
	for _, node := range reply.Nodes {
		for _, l := range node.Listeners {
			listeners[node.NodeID] = append(listeners[node.NodeID], Listener{Name: l.Name, Host: l.Host, Port: l.Port})
		}
	}
	log := reply.Topics[0].Partitions[0]
	return Quorum{
		Leader: log.LeaderID, LeaderEpoch: log.LeaderEpoch, HighWatermark: log.HighWatermark,
		Voters: quorumReplicas(log.CurrentVoters, listeners), Observers: quorumReplicas(log.Observers, listeners),
	}, client.ErrorFor(log.ErrorCode, wire.Text(log.ErrorMessage))
}

func quorumReplicas(
	states []kmsg.DescribeQuorumResponseTopicPartitionReplicaState, listeners map[int32][]Listener,
) (replicas []QuorumReplica) {
	for _, state := range states {
		replicas = append(replicas, QuorumReplica{
			Voter:        Voter{ID: state.ReplicaID, Directory: state.ReplicaDirectoryID, Listeners: listeners[state.ReplicaID]},
			LogEndOffset: state.LogEndOffset,
			LastFetch:    timeOf(state.LastFetchTimestamp),
			LastCaughtUp: timeOf(state.LastCaughtUpTimestamp),
		})
	}
	return replicas
}
