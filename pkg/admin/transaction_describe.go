package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// Transaction describes a transactional id, or says in Err why it cannot.
type Transaction struct {
	TransactionListing
	ProducerEpoch int16
	Timeout       time.Duration
	// Started is when the last transaction began, and zero if none has.
	Started time.Time
	// Partitions, sorted, are those that still await a marker, and that the client may describe.
	Partitions []client.TopicPartition
	Err        error
}

// DescribeTransactions returns one result for each id, sorted. The error of an id that does not exist is
// kafka.TransactionalIDNotFound. It needs Kafka 3.0.
func (a *Admin) DescribeTransactions(ctx context.Context, ids ...string) (transactions []Transaction) {
	type report = each.Report[string, Transaction]
	described := each.Retry(ctx, a.client, ids, func(ctx context.Context, pending []string, report report) error {
		coordinators := map[string]client.Route{}
		for _, id := range pending {
			coordinator, err := a.client.Locate(ctx, client.TransactionCoordinator(id))
			if err != nil {
				report(id, Transaction{}, err)
				continue
			}
			coordinators[id] = client.BrokerID(coordinator.ID)
		}
		located := slices.Collect(maps.Keys(coordinators))
		each.Route(located, func(id string) client.Route { return coordinators[id] }, report,
			func(to client.Route, ids []string) error { return a.askTransactions(ctx, to, ids, report) })
		return nil
	})
	for _, id := range slices.Sorted(maps.Keys(described)) {
		transaction := described[id].Value
		transaction.ID = id
		if err := described[id].Err; errors.Is(err, kafka.TransactionalIDNotFound) {
			message := fmt.Sprintf("transactional id %q does not exist", id)
			transaction.Err = &client.Error{Code: kafka.TransactionalIDNotFound, Message: message}
		} else if err != nil {
			transaction.Err = fmt.Errorf("transactional id %q: %w", id, err)
		}
		transactions = append(transactions, transaction)
	}
	return transactions
}

func (a *Admin) askTransactions(
	ctx context.Context, to client.Route, ids []string, report each.Report[string, Transaction],
) error {
	coordinator, err := a.client.Locate(ctx, to)
	if err != nil {
		return err
	}
	request := &kmsg.DescribeTransactionsRequest{TransactionalIDs: ids}
	reply, err := call[*kmsg.DescribeTransactionsResponse](ctx, a, to, request)
	if err != nil {
		return err
	}
	for _, found := range reply.TransactionStates {
		partitions := map[string][]int32{}
		for _, topic := range found.Topics {
			partitions[topic.Topic] = topic.Partitions
		}
		report(found.TransactionalID, Transaction{
			TransactionListing: TransactionListing{
				Coordinator: coordinator.ID, ProducerID: found.ProducerID, State: TransactionState(found.State),
			},
			ProducerEpoch: found.ProducerEpoch,
			Timeout:       time.Duration(found.TimeoutMillis) * time.Millisecond,
			Started:       timeOf(found.StartTimestamp),
			Partitions:    bytopic.Flatten[client.TopicPartition](partitions),
		}, client.ErrorFor(found.ErrorCode, ""))
	}
	return nil
}
