package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// TransactionState is where a transactional id stands, in Kafka's words: Empty, Ongoing, PrepareCommit, PrepareAbort,
// CompleteCommit, CompleteAbort or PrepareEpochFence.
type TransactionState string

// TransactionListing names a transactional id.
type TransactionListing struct {
	ID          string
	Coordinator int32
	ProducerID  int64
	State       TransactionState
}

// TransactionFilter narrows a list of transactional ids. The zero value lets all through.
type TransactionFilter struct {
	ProducerIDs []int64
	// LongerThan, if set, keeps the ids whose last transaction began that long ago or more. It needs Kafka 3.8.
	LongerThan *time.Duration
	// Pattern is a regular expression for whole ids. It needs Kafka 4.1.
	Pattern string
}

// ListTransactions returns the ids that the client may see, sorted. If some coordinators cannot list theirs, the
// others' come with the error. It needs Kafka 3.0. See also [Admin.CheckTransactionsVisible].
func (a *Admin) ListTransactions(ctx context.Context, filter TransactionFilter) ([]TransactionListing, error) {
	const stateTopic = "__transaction_state"
	survey, err := a.Survey(ctx, SurveyQuery{Topics: []string{stateTopic}})
	if err != nil {
		return nil, err
	}
	var errs []error
	for _, p := range survey.Topic(stateTopic).Partitions {
		if p.Leader == client.NoLeader {
			message := fmt.Sprintf("the transactions in %s-%d cannot be listed, since it has no leader", stateTopic, p.ID)
			errs = append(errs, &client.Error{Code: kafka.GroupCoordinatorNotAvailable, Message: message})
		}
	}

	brokers := Cluster{Brokers: survey.ListedBrokers()}.BrokerIDs()
	answers := each.Of(ctx, a.client, brokers, func(ctx context.Context, to client.Route) ([]TransactionListing, error) {
		return a.askTransactionList(ctx, to, filter)
	})
	var listings []TransactionListing
	for _, id := range brokers {
		if err := answers[id].Err; isAny(err, kafka.UnsupportedVersion, invalidRegularExpression) {
			return nil, err
		} else if err != nil {
			errs = append(errs, fmt.Errorf("listing the transactions of broker %d: %w", id, err))
		}
		for _, listing := range answers[id].Value {
			listing.Coordinator = id
			listings = append(listings, listing)
		}
	}
	slices.SortFunc(listings, func(a, b TransactionListing) int { return cmp.Compare(a.ID, b.ID) })
	return a.withoutRepeats(ctx, listings), errors.Join(errs...)
}

// withoutRepeats keeps the coordinator's entry for an id that several brokers list, as they may while it moves.
func (a *Admin) withoutRepeats(ctx context.Context, sorted []TransactionListing) (listings []TransactionListing) {
	for _, listing := range sorted {
		last := len(listings) - 1
		if last < 0 || listings[last].ID != listing.ID {
			listings = append(listings, listing)
			continue
		}
		coordinator, err := a.client.Locate(ctx, client.TransactionCoordinator(listing.ID))
		if err == nil && coordinator.ID == listing.Coordinator {
			listings[last] = listing
		}
	}
	return listings
}

// Error codes that kafka-go has no name for.
const (
	duplicateVoter            kafka.Error = 126
	voterNotFound             kafka.Error = 127
	invalidRegularExpression  kafka.Error = 128
	controllerIDNotRegistered kafka.Error = 136
)

func (a *Admin) askTransactionList(
	ctx context.Context, to client.Route, filter TransactionFilter,
) (listings []TransactionListing, err error) {
	request := &kmsg.ListTransactionsRequest{
		ProducerIDFilters: filter.ProducerIDs, DurationFilterMillis: -1,
		TransactionalIDPattern: wire.Nullable(filter.Pattern),
	}
	message := wire.Kmsg{Request: request}
	if filter.LongerThan != nil {
		request.DurationFilterMillis = filter.LongerThan.Milliseconds()
		message.MinVersion = 1
	}
	if filter.Pattern != "" {
		message.MinVersion = 2
	}
	reply, err := wire.CallKmsg[*kmsg.ListTransactionsResponse](ctx, a.transport(), to, message)
	if err != nil {
		return nil, err
	}
	for _, found := range reply.TransactionStates {
		listings = append(listings, TransactionListing{
			ID: found.TransactionalID, ProducerID: found.ProducerID, State: TransactionState(found.TransactionState),
		})
	}
	return listings, client.ErrorFor(reply.ErrorCode, "")
}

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

// timeOf makes the protocol's -1 the zero time.
func timeOf(millis int64) time.Time {
	if millis < 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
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
