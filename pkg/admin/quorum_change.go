package admin

import (
	"context"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// AddVoter makes a running controller a voter. The quorum must be a dynamic one (kraft.version 1, from Kafka 3.9 on).
func (a *Admin) AddVoter(ctx context.Context, voter Voter) error {
	if a.dryRun {
		return a.checkAddVoter(ctx, voter)
	}
	request := &kmsg.AddRaftVoterRequest{
		TimeoutMillis: a.brokerTimeout(), VoterID: voter.ID, VoterDirectoryID: voter.Directory, AckWhenCommitted: true,
	}
	for _, l := range voter.Listeners {
		listener := kmsg.AddRaftVoterRequestListener{Name: l.Name, Host: l.Host, Port: l.Port}
		request.Listeners = append(request.Listeners, listener)
	}
	return a.changeOnce(ctx, func(ctx context.Context) error {
		reply, err := call[*kmsg.AddRaftVoterResponse](ctx, a, client.AnyBroker(), request)
		if err != nil {
			return err
		}
		return client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
	})
}

// RemoveVoter takes a controller's vote away. The quorum must be a dynamic one.
func (a *Admin) RemoveVoter(ctx context.Context, id int32, directory DirectoryID) error {
	if a.dryRun {
		return a.checkRemoveVoter(ctx, id, directory)
	}
	request := &kmsg.RemoveRaftVoterRequest{VoterID: id, VoterDirectoryID: directory}
	return a.changeOnce(ctx, func(ctx context.Context) error {
		reply, err := call[*kmsg.RemoveRaftVoterResponse](ctx, a, client.AnyBroker(), request)
		if err != nil {
			return err
		}
		return client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
	})
}

// changeableQuorum returns the quorum if the client could change its voters.
func (a *Admin) changeableQuorum(ctx context.Context) (Quorum, error) {
	if err := a.mayOnCluster(ctx, kmsg.ACLOperationAlter); err != nil {
		return Quorum{}, err
	}
	quorum, err := a.DescribeQuorum(ctx)
	if err == nil && quorum.LeaderReplica().Directory == (DirectoryID{}) {
		err = &client.Error{
			Code: kafka.UnsupportedVersion, Message: "the quorum is static: its voters can change only under kraft.version 1",
		}
	}
	return quorum, err
}

func hasReplica(replicas []QuorumReplica, id int32, directory DirectoryID) bool {
	return slices.ContainsFunc(replicas, func(r QuorumReplica) bool { return r.ID == id && r.Directory == directory })
}

func (a *Admin) checkAddVoter(ctx context.Context, voter Voter) error {
	quorum, err := a.changeableQuorum(ctx)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(quorum.Voters, func(r QuorumReplica) bool { return r.ID == voter.ID }):
		return &client.Error{Code: duplicateVoter, Message: fmt.Sprintf("controller %d is a voter already", voter.ID)}
	case !hasReplica(quorum.Observers, voter.ID, voter.Directory):
		return fmt.Errorf("controller %d with directory id %v does not follow the quorum yet; start it first",
			voter.ID, voter.Directory)
	default:
		return nil
	}
}

func (a *Admin) checkRemoveVoter(ctx context.Context, id int32, directory DirectoryID) error {
	quorum, err := a.changeableQuorum(ctx)
	switch {
	case err != nil:
		return err
	case !hasReplica(quorum.Voters, id, directory):
		message := fmt.Sprintf("no voter has id %d and directory id %v", id, directory)
		return &client.Error{Code: voterNotFound, Message: message}
	case len(quorum.Voters) == 1:
		return &client.Error{Code: voterNotFound, Message: "the last voter cannot be removed"}
	default:
		return nil
	}
}
