package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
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
