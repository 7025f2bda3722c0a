package admin

import (
	"context"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/initproducerid"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// Abort names a producer's open transaction in one partition, by the values of [Admin.DescribeProducers].
type Abort struct {
	client.TopicPartition
	ProducerID       int64
	ProducerEpoch    int16
	CoordinatorEpoch int32
}

// AbortTransaction writes an abort marker into one partition, past the coordinator. It is for a hanging transaction,
// which no coordinator will end. One that is still running would commit in its other partitions:
// [Admin.TerminateTransaction] ends such a one whole.
func (a *Admin) AbortTransaction(ctx context.Context, abort Abort) error {
	if a.dryRun {
		return a.checkAbort(ctx, abort)
	}
	marker := kmsg.WriteTxnMarkersRequestMarker{
		ProducerID: abort.ProducerID, ProducerEpoch: abort.ProducerEpoch,
		// A partition that has seen no marker of the producer tells -1, which the leader refuses.
		CoordinatorEpoch: max(abort.CoordinatorEpoch, 0),
		Topics: []kmsg.WriteTxnMarkersRequestMarkerTopic{
			{Topic: abort.Topic, Partitions: []int32{abort.Partition}},
		},
	}
	ask := func(ctx context.Context, to client.Route, _ []client.TopicPartition, report changeReport) error {
		request := &kmsg.WriteTxnMarkersRequest{Markers: []kmsg.WriteTxnMarkersRequestMarker{marker}}
		reply, err := call[*kmsg.WriteTxnMarkersResponse](ctx, a, to, request)
		if err != nil {
			return err
		}
		for _, written := range reply.Markers {
			for _, topic := range written.Topics {
				for _, p := range topic.Partitions {
					report(partitionOf(topic.Topic, p.Partition), done{}, client.ErrorFor(p.ErrorCode, ""))
				}
			}
		}
		return nil
	}
	return failureOf(each.Leader(ctx, a.client, []client.TopicPartition{abort.TopicPartition}, ask)[abort.TopicPartition])
}

func (a *Admin) checkAbort(ctx context.Context, abort Abort) error {
	operations, err := a.clusterOperations(ctx)
	if err != nil {
		return err
	}
	if !operations.allows(kmsg.ACLOperationClusterAction) {
		if err := operations.require(kmsg.ACLOperationAlter, "the cluster", kafka.ClusterAuthorizationFailed); err != nil {
			return err
		}
	}
	found := a.DescribeProducers(ctx, abort.TopicPartition)[0]
	for _, producer := range found.Producers {
		switch {
		case producer.ID != abort.ProducerID:
		case abort.ProducerEpoch < producer.Epoch:
			return &client.Error{Code: kafka.InvalidProducerEpoch}
		case abort.CoordinatorEpoch < producer.CoordinatorEpoch:
			return &client.Error{Code: kafka.TransactionCoordinatorFenced}
		}
	}
	return found.Err
}

// TerminateTransaction fences the producer of a transactional id, and has the coordinator abort its open transaction.
// It returns once that is over. An id that does not exist is an error, on brokers that can tell.
func (a *Admin) TerminateTransaction(ctx context.Context, id string) error {
	described := a.DescribeTransactions(ctx, id)[0]
	if a.dryRun || described.Err != nil && !isAny(described.Err, kafka.UnsupportedVersion) {
		return described.Err
	}
	return a.client.Retry(ctx, func(ctx context.Context) error {
		request := &initproducerid.Request{
			TransactionalID: id, TransactionTimeoutMs: a.brokerTimeout(), ProducerID: -1, ProducerEpoch: -1,
		}
		if described.Timeout > 0 { // The broker has allowed that one.
			request.TransactionTimeoutMs = int32(described.Timeout.Milliseconds())
		}
		reply, err := wire.Call[*initproducerid.Response](ctx, a.transport(), client.TransactionCoordinator(id), request)
		if err != nil {
			return err
		}
		return client.ErrorFor(reply.ErrorCode, "")
	})
}
