// Package health answers operators' questions about a running cluster: which transactions hold its readers back, and
// whether brokers may be stopped.
package health

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// OpenTransaction keeps read_committed consumers from passing its first record in each of its partitions.
type OpenTransaction struct {
	// TransactionalID is null if no coordinator knows the producer, or if ACLs hide it.
	TransactionalID *string `json:"transactional_id"`
	// ProducerID is null if the brokers do not say whose the transaction is. Partitions then has all such ones.
	ProducerID *int64 `json:"producer_id"`
	// AgeSeconds counts from its start. If the coordinator does not tell that, it counts from its last record.
	AgeSeconds *float64 `json:"age_seconds"`
	// Hanging is true if no coordinator will end it. It then has one partition.
	Hanging    bool            `json:"hanging"`
	Partitions []HeldPartition `json:"partitions"`
	// Command aborts it, and is empty if too little is known to do that safely.
	Command string `json:"abort_command,omitempty"`
}

// HeldPartition is where a transaction began in one partition.
type HeldPartition struct {
	Topic       string `json:"topic"`
	Partition   int32  `json:"partition"`
	StartOffset int64  `json:"start_offset"`
}

func (p HeldPartition) String() string { return fmt.Sprintf("%s-%d", p.Topic, p.Partition) }

// Age is 0 if it is not known.
func (t OpenTransaction) Age() time.Duration {
	if t.AgeSeconds == nil {
		return 0
	}
	return time.Duration(*t.AgeSeconds * float64(time.Second))
}

// OpenTransactions returns the transactions that hold back any of the partitions, the oldest first. Where none does, it
// costs two ListOffsets requests to each leader. What an old broker or an ACL withholds is left out of the entries, and
// is no error. If some partitions cannot be read, the others' transactions come with the error.
func OpenTransactions(
	ctx context.Context, a *admin.Admin, partitions []client.TopicPartition, now time.Time,
) ([]OpenTransaction, error) {
	stableOffsets := map[client.TopicPartition]int64{}
	var errs []error
	for _, found := range a.ListStableOffsets(ctx, partitions...) {
		if found.Err != nil && !errors.Is(found.Err, kafka.UnknownTopicOrPartition) {
			errs = append(errs, fmt.Errorf("%v: %w", found.TopicPartition, found.Err))
		} else if found.Err == nil && found.LastStable < found.HighWatermark {
			stableOffsets[found.TopicPartition] = found.LastStable
		}
	}

	var parts []Part
	var unexplained OpenTransaction
	for _, found := range a.DescribeProducers(ctx, slices.Collect(maps.Keys(stableOffsets))...) {
		if withheld(found.Err) {
			start := stableOffsets[found.TopicPartition]
			held := HeldPartition{Topic: found.Topic, Partition: found.Partition, StartOffset: start}
			unexplained.Partitions = append(unexplained.Partitions, held)
		} else if found.Err != nil {
			errs = append(errs, fmt.Errorf("%v: %w", found.TopicPartition, found.Err))
		}
		parts = append(parts, openParts(found)...)
	}
	parts, err := identify(ctx, a, parts, a.DescribeProducers)
	if !withheld(err) {
		errs = append(errs, err)
	}

	transactions := gather(parts, now)
	if len(unexplained.Partitions) > 0 {
		transactions = append(transactions, unexplained)
	}
	return transactions, errors.Join(errs...)
}

func withheld(err error) bool {
	return errors.Is(err, kafka.UnsupportedVersion) || errors.Is(err, kafka.TopicAuthorizationFailed) ||
		errors.Is(err, kafka.TransactionalIDAuthorizationFailed)
}

// gather joins the parts of each running transaction. A hanging part stands alone, since it is aborted alone.
func gather(parts []Part, now time.Time) []OpenTransaction {
	transactions := []OpenTransaction{}
	running := map[int64]int{} // indexes by producer id
	for _, part := range parts {
		held := part.held()
		if at, known := running[part.ID]; known && !part.Hanging {
			transactions[at].Partitions = append(transactions[at].Partitions, held)
			continue
		}
		t := OpenTransaction{ProducerID: &part.ID, Hanging: part.Hanging, Partitions: []HeldPartition{held}}
		t.Command = part.AbortCommand()
		if part.TransactionalID != "" {
			t.TransactionalID = &part.TransactionalID
		}
		if since := cmp.Or(part.started, part.LastTimestamp); !since.IsZero() {
			t.AgeSeconds = new(max(now.Sub(since), 0).Truncate(time.Millisecond).Seconds())
		}
		if !part.Hanging {
			running[part.ID] = len(transactions)
		}
		transactions = append(transactions, t)
	}
	slices.SortStableFunc(transactions, func(a, b OpenTransaction) int { return cmp.Compare(b.Age(), a.Age()) })
	return transactions
}
