package produce

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/notify"
)

type txnState int8

const (
	txnReady      txnState = iota // none is open
	txnOpen                       // takes records
	txnEnding                     // takes no more
	txnCommitting                 // the coordinator may have the commit
)

// transactionManager is the state of a transactional producer.
type transactionManager struct {
	transaction
	// v2 is transaction version 2 (KIP-890): brokers add partitions by themselves, and each EndTxn bumps the epoch.
	v2 bool
	// epochBumpRequired makes the next transaction start with a new epoch, so that late requests cannot touch it.
	epochBumpRequired bool
	fatal             error
}

// transaction is the part of the state that ends with each transaction.
type transaction struct {
	state txnState
	err   error // why it cannot commit

	partitions    []*partition  // that it has records for
	newPartitions []*partition  // those that the coordinator has yet to hear of
	adding        chan struct{} // not nil while AddPartitionsToTxn is under way, and closed after

	started    bool // the coordinator may know of it
	confirmed  bool // the coordinator has said that it does
	unanswered bool // one of its requests had no response, and may yet arrive
}

func (p *Producer) transactional() bool { return p.config.TransactionalID != "" }

func (t *transactionManager) checkOpen() error {
	switch {
	case t.fatal != nil:
		return t.fatal
	case t.state != txnOpen:
		return errNoTransaction
	default:
		return t.err
	}
}

// transactionError adds what to do next to a failure inside a transaction. The fatal codes are Java's.
func transactionError(cause error) error {
	switch {
	case errors.Is(cause, ErrAbortRequired), errors.Is(cause, ErrFatal):
		return cause
	case errors.Is(cause, ErrAborted), errors.Is(cause, ErrClosed):
		return cause
	case errors.Is(cause, kafka.ProducerFenced):
		return advise(ErrFenced, cause)
	case isAny(cause, kafka.TransactionalIDAuthorizationFailed, kafka.ClusterAuthorizationFailed,
		kafka.InvalidProducerIDMapping):
		return advise(ErrFatal, cause)
	default:
		return advise(ErrAbortRequired, cause)
	}
}

// coordinatorError is transactionError for a coordinator's response. Unlike a partition's leader, a coordinator has
// the last word on the epoch and on the transaction's state.
func coordinatorError(cause error) error {
	switch {
	case errors.Is(cause, kafka.InvalidProducerEpoch):
		return advise(ErrFenced, cause)
	case errors.Is(cause, kafka.InvalidTransactionState):
		return advise(ErrFatal, cause)
	default:
		return transactionError(cause)
	}
}

// failTransaction records an abortable or fatal error, and sends no more of the transaction.
func (p *Producer) failTransaction(err error) {
	if p.txn.fatal == nil && errors.Is(err, ErrFatal) {
		p.txn.fatal = err
	}
	if !p.txn.v2 && errors.Is(err, kafka.UnknownProducerId) {
		p.txn.epochBumpRequired = true
	}
	if p.txn.err != nil || p.txn.state == txnReady || p.txn.state == txnCommitting {
		return
	}
	p.txn.err = err
	if errors.Is(err, ErrAbortRequired) {
		p.txn.err = fmt.Errorf("the transaction can only be aborted: %w", err)
	}
	p.failAll(p.txn.err)
}

// refuseInTransaction fails the transaction along with a send, or it could commit without that record.
func (p *Producer) refuseInTransaction(cause error) error {
	if errors.Is(cause, errNoTransaction) && p.txn.state != txnEnding {
		return cause // The transaction ended while the send waited.
	}
	err := transactionError(cause)
	p.failTransaction(err)
	return err
}

// askCoordinator retries like the client, but sooner while the coordinator is ending the last transaction.
func (p *Producer) askCoordinator(ctx context.Context, attempt func(context.Context) error) error {
	return p.client.Retry(ctx, func(ctx context.Context) error {
		for failures := 1; ; failures++ {
			err := attempt(ctx)
			p.noteUnanswered(err)
			if !errors.Is(err, kafka.ConcurrentTransactions) {
				return err
			}
			delay := p.concurrentTransactionsBackoff(failures)
			notify.Retry(&p.config.Client, client.RetryEvent{
				Operation: "transaction request", Failures: failures, Backoff: delay, Err: err,
			})
			if !backoff.Sleep(ctx, delay) {
				return fmt.Errorf("%w: %w", err, ctx.Err())
			}
		}
	})
}

func (p *Producer) noteUnanswered(err error) {
	_, hasCode := errors.AsType[kafka.Error](err)
	if err == nil || hasCode && !isAny(err, kafka.RequestTimedOut, kafka.NetworkException) {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.txn.unanswered = true
}

// concurrentTransactionsBackoff is short, because ending a transaction takes a coordinator a few milliseconds.
func (p *Producer) concurrentTransactionsBackoff(failures int) time.Duration {
	return backoff.Delay(2*time.Millisecond, p.config.Client.RetryBackoffMax, failures)
}
