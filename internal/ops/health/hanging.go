package health

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Part is an open transaction as one of its partitions knows it.
type Part struct {
	client.TopicPartition
	admin.Producer
	// TransactionalID is empty if no coordinator tells it.
	TransactionalID string
	// Hanging is true if the producer's coordinator runs no transaction with this partition.
	Hanging bool

	started time.Time // by the coordinator, if it runs the transaction
}

// AbortCommand ends a running transaction through its coordinator, so that it stays atomic, and a hanging one by a
// marker. It is empty if it is not known which of the two the transaction is.
func (p Part) AbortCommand() string {
	switch {
	case p.Hanging:
		return fmt.Sprintf("kgo transactions abort --topic %s --partition %d --start-offset %d",
			shellWord(p.Topic), p.Partition, p.TransactionStart)
	case p.TransactionalID != "":
		return "kgo transactions force-terminate --transactional-id " + shellWord(p.TransactionalID)
	default:
		return ""
	}
}

func shellWord(text string) string {
	if regexp.MustCompile(`^[\w.:/@+,-]+$`).MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func openParts(found admin.PartitionProducers) (parts []Part) {
	for _, producer := range found.Producers {
		if producer.TransactionStart >= 0 {
			parts = append(parts, Part{TopicPartition: found.TopicPartition, Producer: producer})
		}
	}
	return parts
}

// DescribeProducers reads partitions' producers, from their leaders or from one broker.
type DescribeProducers func(context.Context, ...client.TopicPartition) []admin.PartitionProducers

// FindHanging returns, sorted, the hanging transactions whose last record is from before a time. If some partitions
// cannot be read, the others' come with the error.
func FindHanging(
	ctx context.Context, a *admin.Admin, describe DescribeProducers, partitions []client.TopicPartition, before time.Time,
) ([]Part, error) {
	var parts []Part
	var errs []error
	for _, found := range describe(ctx, partitions...) {
		if errors.Is(found.Err, kafka.UnsupportedVersion) {
			return nil, found.Err
		} else if found.Err != nil {
			errs = append(errs, fmt.Errorf("%v: %w", found.TopicPartition, found.Err))
		}
		parts = append(parts, openParts(found)...)
	}
	parts = slices.DeleteFunc(parts, func(p Part) bool { return p.LastTimestamp.After(before) })
	parts, err := identify(ctx, a, parts, describe)
	parts = slices.DeleteFunc(parts, func(p Part) bool { return !p.Hanging })
	return parts, errors.Join(append(errs, err)...)
}

// identify asks the coordinators about each part, and drops those that have ended meanwhile. It calls none hanging
// without evidence: a producer that is not listed may be hidden by an ACL, or belong to a coordinator that is down.
func identify(ctx context.Context, a *admin.Admin, parts []Part, describe DescribeProducers) ([]Part, error) {
	if len(parts) == 0 {
		return nil, nil
	}
	transactions, listErr := transactionsOf(ctx, a, parts)
	unlisted := func(p Part) bool { return transactions[p.ID].ID == "" }
	if listErr == nil && slices.ContainsFunc(parts, unlisted) {
		listErr = a.CheckTransactionsVisible(ctx)
	}

	errs := []error{listErr}
	var suspects []client.TopicPartition
	for i, part := range parts {
		transaction := transactions[part.ID]
		_, running := slices.BinarySearchFunc(transaction.Partitions, part.TopicPartition, client.TopicPartition.Compare)
		parts[i].TransactionalID = transaction.ID
		switch {
		case running:
			parts[i].started = transaction.Started
		case unlisted(part) && listErr != nil:
		case transaction.Err != nil && !errors.Is(transaction.Err, kafka.TransactionalIDNotFound):
			errs = append(errs, transaction.Err)
		default:
			parts[i].Hanging = true
			suspects = append(suspects, part.TopicPartition)
		}
	}

	// The coordinator also knows nothing of a transaction that ended after the first look.
	stillOpen := map[HeldPartition]bool{}
	for _, found := range describe(ctx, suspects...) {
		errs = append(errs, found.Err)
		for _, part := range openParts(found) {
			stillOpen[part.held()] = true
		}
	}
	return slices.DeleteFunc(parts, func(p Part) bool { return p.Hanging && !stillOpen[p.held()] }), errors.Join(errs...)
}

func (p Part) held() HeldPartition {
	return HeldPartition{Topic: p.Topic, Partition: p.Partition, StartOffset: p.TransactionStart}
}

// transactionsOf is by producer id. With an error it has those of the coordinators that answered.
func transactionsOf(ctx context.Context, a *admin.Admin, parts []Part) (map[int64]admin.Transaction, error) {
	producers := map[int64]bool{}
	for _, part := range parts {
		producers[part.ID] = true
	}
	listings, err := a.ListTransactions(ctx, admin.TransactionFilter{ProducerIDs: slices.Collect(maps.Keys(producers))})
	producerOf := map[string]int64{}
	for _, listing := range listings {
		producerOf[listing.ID] = listing.ProducerID
	}
	transactions := map[int64]admin.Transaction{}
	for _, transaction := range a.DescribeTransactions(ctx, slices.Collect(maps.Keys(producerOf))...) {
		transactions[producerOf[transaction.ID]] = transaction
	}
	return transactions, err
}
