package admin

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/describegroups"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// probeName stands for any name: only an ACL for all topics, or for all groups, matches it. Brokers check a name
// against the ACLs before they look for it.
const probeName = "0-kgo-acl-probe"

// CheckTopicsVisible tells a missing topic from a hidden one: brokers leave out of their lists, without a word,
// what ACLs forbid the client to describe. It returns nil if the client may describe the named topics, whether or not
// they exist, or with no names, a topic of any name. Otherwise the error is a kafka.TopicAuthorizationFailed.
func (a *Admin) CheckTopicsVisible(ctx context.Context, names ...string) error {
	if len(names) == 0 {
		names = []string{probeName}
	}
	metadata, err := a.metadata(ctx, client.MetadataQuery{Topics: names})
	if err != nil {
		return err
	}
	for _, topic := range metadata.Topics {
		if !errors.Is(topic.Err, kafka.TopicAuthorizationFailed) {
			continue
		}
		hidden := fmt.Sprintf("topic %q", topic.Name)
		if topic.Name == probeName {
			hidden = "all topics"
		}
		return &client.Error{
			Code:    kafka.TopicAuthorizationFailed,
			Message: "this user may not see " + hidden + ": the ACLs do not allow it Describe",
		}
	}
	return nil
}

// CheckGroupsVisible returns nil if [Admin.ListGroups] shows the client a group of any name, which takes Describe on
// the cluster or on all groups. Otherwise the error is a kafka.GroupAuthorizationFailed.
func (a *Admin) CheckGroupsVisible(ctx context.Context) error {
	var denied bool
	err := a.client.Retry(ctx, func(ctx context.Context) error {
		// Any broker checks the ACLs. Looking for a coordinator would create __consumer_offsets.
		broker, err := a.client.Locate(ctx, client.AnyBroker())
		if err != nil {
			return err
		}
		request := &describegroups.Request{Groups: []string{probeName}}
		reply, err := wire.Call[*describegroups.Response](ctx, a.transport(), client.BrokerID(broker.ID), request)
		if err != nil {
			return err
		}
		if len(reply.Groups) != 1 {
			return wire.ErrMalformed
		}
		denied = kafka.Error(reply.Groups[0].ErrorCode) == kafka.GroupAuthorizationFailed
		return nil
	})
	if err != nil || !denied {
		return err
	}

	_, err = a.ListReassignments(ctx) // It takes Describe on the cluster, in every release.
	if !isAny(err, kafka.ClusterAuthorizationFailed, kafka.UnsupportedVersion) {
		return err
	}
	return &client.Error{
		Code:    kafka.GroupAuthorizationFailed,
		Message: "this user may not see all groups: the ACLs allow it Describe neither on them nor on the cluster",
	}
}

// CheckTransactionsVisible returns nil if [Admin.ListTransactions] shows the client an id of any name. Otherwise the
// error is a kafka.TransactionalIDAuthorizationFailed.
func (a *Admin) CheckTransactionsVisible(ctx context.Context) error {
	return a.client.Retry(ctx, func(ctx context.Context) error {
		// Any broker checks the ACLs. Looking for a coordinator would create __transaction_state.
		broker, err := a.client.Locate(ctx, client.AnyBroker())
		if err != nil {
			return err
		}
		request := &kmsg.DescribeTransactionsRequest{TransactionalIDs: []string{probeName}}
		reply, err := call[*kmsg.DescribeTransactionsResponse](ctx, a, client.BrokerID(broker.ID), request)
		switch {
		case err != nil:
			return err
		case len(reply.TransactionStates) != 1:
			return wire.ErrMalformed
		case kafka.Error(reply.TransactionStates[0].ErrorCode) == kafka.TransactionalIDAuthorizationFailed:
			return &client.Error{
				Code:    kafka.TransactionalIDAuthorizationFailed,
				Message: "this user may not see all transactional ids: the ACLs do not allow it Describe on them",
			}
		default:
			return nil
		}
	})
}
