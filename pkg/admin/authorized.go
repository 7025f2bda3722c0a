package admin

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/describegroups"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// authorizedOperations is what a broker says that the client may do to a resource (KIP-430), a bit for each operation.
type authorizedOperations int32

// operationsNotTold is what a broker that is too old leaves in the field.
const operationsNotTold authorizedOperations = math.MinInt32

func (o authorizedOperations) allows(operation kmsg.ACLOperation) bool {
	return o == operationsNotTold || o&(1<<operation) != 0
}

func (o authorizedOperations) require(operation kmsg.ACLOperation, resource string, code kafka.Error) error {
	if o.allows(operation) {
		return nil
	}
	return &client.Error{Code: code, Message: fmt.Sprintf("the ACLs do not allow this user %v on %s", operation, resource)}
}

func (a *Admin) clusterOperations(ctx context.Context) (authorizedOperations, error) {
	operations := operationsNotTold
	err := a.client.Retry(ctx, func(ctx context.Context) error {
		const brokerEndpoints, controllerEndpoints = 1, 2
		request := &kmsg.DescribeClusterRequest{IncludeClusterAuthorizedOperations: true, EndpointType: brokerEndpoints}
		if a.usesControllers() {
			request.EndpointType = controllerEndpoints
		}
		reply, err := call[*kmsg.DescribeClusterResponse](ctx, a, client.AnyBroker(), request)
		if isAny(err, kafka.UnsupportedVersion) {
			return nil
		} else if err != nil {
			return err
		}
		operations = authorizedOperations(reply.ClusterAuthorizedOperations)
		return client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
	})
	return operations, err
}

func (a *Admin) usesControllers() bool { return len(a.client.Config().BootstrapControllers) > 0 }

// mayOnCluster returns nil if the ACLs allow the operation on the cluster.
//
//nolint:unparam // Each caller names the operation that its request needs.
func (a *Admin) mayOnCluster(ctx context.Context, operation kmsg.ACLOperation) error {
	operations, err := a.clusterOperations(ctx)
	if err != nil {
		return err
	}
	return operations.require(operation, "the cluster", kafka.ClusterAuthorizationFailed)
}

// mayOnTopics returns nil for each topic that exists, and on which the ACLs allow the operation.
func (a *Admin) mayOnTopics(ctx context.Context, operation kmsg.ACLOperation, topics []string) map[string]error {
	return errorsOf(each.Retry(ctx, a.client, topics, func(ctx context.Context, names []string, report topicReport) error {
		request := &kmsg.MetadataRequest{IncludeTopicAuthorizedOperations: true}
		for _, name := range names {
			request.Topics = append(request.Topics, kmsg.MetadataRequestTopic{Topic: &name})
		}
		reply, err := call[*kmsg.MetadataResponse](ctx, a, client.AnyBroker(), request)
		if err != nil {
			return err
		}
		for _, topic := range reply.Topics {
			name := wire.Text(topic.Topic)
			err := topicError(name, topic.ErrorCode, "")
			if err == nil {
				operations := authorizedOperations(topic.AuthorizedOperations)
				err = operations.require(operation, fmt.Sprintf("topic %q", name), kafka.TopicAuthorizationFailed)
			}
			report(name, done{}, err)
		}
		return nil
	}))
}

// mayOnPartitions returns nil for each partition that exists, and on whose topic the ACLs allow the operation.
func (a *Admin) mayOnPartitions(
	ctx context.Context, operation kmsg.ACLOperation, partitions []client.TopicPartition,
) map[client.TopicPartition]error {
	topics := topicsOf(partitions)
	refusals := a.mayOnTopics(ctx, operation, topics)
	metadata, err := a.metadata(ctx, client.MetadataQuery{Topics: topics})
	errs := make(map[client.TopicPartition]error, len(partitions))
	for _, tp := range partitions {
		switch {
		case refusals[tp.Topic] != nil:
			errs[tp] = refusals[tp.Topic]
		case err != nil:
			errs[tp] = err
		default:
			_, errs[tp] = metadata.Partition(tp)
		}
	}
	return errs
}

func topicsOf(partitions []client.TopicPartition) []string {
	topics := make([]string, len(partitions))
	for i, tp := range partitions {
		topics[i] = tp.Topic
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

// mayOnGroups returns nil for each group on which the ACLs allow the operation, whether or not it exists.
func (a *Admin) mayOnGroups(ctx context.Context, operation kmsg.ACLOperation, ids ...string) map[string]error {
	ask := func(ctx context.Context, to client.Route, ids []string, report each.Report[string, done]) error {
		request := &describegroups.Request{Groups: ids, IncludeAuthorizedOperations: true}
		reply, err := wire.Call[*describegroups.Response](ctx, a.transport(), to, request)
		if err != nil {
			return err
		}
		for _, group := range reply.Groups {
			err := groupError(group.GroupID, group.ErrorCode, "")
			// A broker that answers at all allows Describe, so 0 is from one that does not tell.
			if operations := authorizedOperations(group.AuthorizedOperations); err == nil && operations != 0 {
				err = operations.require(operation, fmt.Sprintf("group %q", group.GroupID), kafka.GroupAuthorizationFailed)
			}
			if isAny(err, kafka.GroupIdNotFound) {
				err = nil
			}
			report(group.GroupID, done{}, err)
		}
		return nil
	}
	return errorsOf(each.Group(ctx, a.client, ids, ask))
}

// mayOnShareGroups returns nil for each group on which the ACLs allow the operation. A broker tells that only of a
// group that exists.
func (a *Admin) mayOnShareGroups(ctx context.Context, operation kmsg.ACLOperation, ids ...string) map[string]error {
	ask := func(ctx context.Context, to client.Route, ids []string, report each.Report[string, done]) error {
		request := &kmsg.ShareGroupDescribeRequest{GroupIDs: ids, IncludeAuthorizedOperations: true}
		reply, err := call[*kmsg.ShareGroupDescribeResponse](ctx, a, to, request)
		if err != nil {
			return err
		}
		for _, group := range reply.Groups {
			err := groupError(group.GroupID, group.ErrorCode, wire.Text(group.ErrorMessage))
			if err == nil {
				resource := fmt.Sprintf("group %q", group.GroupID)
				err = authorizedOperations(group.AuthorizedOperations).
					require(operation, resource, kafka.GroupAuthorizationFailed)
			}
			if isAny(err, kafka.GroupIdNotFound) {
				err = nil
			}
			report(group.GroupID, done{}, err)
		}
		return nil
	}
	return errorsOf(each.Group(ctx, a.client, ids, ask))
}
