package produce

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/pkg/client"
)

var (
	errNoTransaction = errors.New(
		"no transaction is open: a producer with a transactional id sends between Begin and Commit")
	errNotTransactional = errors.New("transactions need a transactional id")
	errStillOpen        = errors.New("the last transaction has not ended: call Commit or Abort")
	errCommitPending    = advise(ErrCommitAgain,
		errors.New("the commit may have happened: call Commit again to find out"))
)

// Begin opens a transaction, of version 2 (KIP-890) if the cluster has that. The first call also fences earlier
// producers with the same transactional id, and ends what they left open. Its errors are [ErrRetriable] or [ErrFatal].
//
// Begin, SendOffsets, SendPositions, Commit and Abort must not run at the same time as each other.
func (p *Producer) Begin(ctx context.Context) error {
	p.mu.Lock()
	closed, txn, producerID := p.closed, p.txn, p.producerID
	p.mu.Unlock()
	switch {
	case !p.transactional():
		return errNotTransactional
	case closed:
		return ErrClosed
	case txn.fatal != nil:
		return txn.fatal
	case txn.state == txnCommitting:
		return errCommitPending
	case txn.state != txnReady:
		return errStillOpen
	}

	var v2 bool
	next := producerID
	err := p.askCoordinator(ctx, func(ctx context.Context) error {
		coordinator, err := p.client.Capabilities(ctx, client.TransactionCoordinator(p.config.TransactionalID))
		if err != nil {
			return fmt.Errorf("finding the transaction coordinator: %w", err)
		}
		v2 = hasTransactionV2(coordinator)
		if producerID == noProducerID() || txn.epochBumpRequired || v2 != txn.v2 {
			next, err = p.initProducerID(ctx, producerID)
		}
		return err
	})

	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case err == nil:
		p.producerID = next
		p.txn = transactionManager{transaction: transaction{state: txnOpen}, v2: v2}
		return nil
	case isAny(err, kafka.ProducerFenced, kafka.InvalidProducerEpoch):
		p.txn.fatal = advise(ErrFenced, err)
		return p.txn.fatal
	case transient(err) || errors.Is(err, transactionAbortable):
		return advise(ErrRetriable, err)
	default:
		return advise(ErrFatal, err)
	}
}

// hasTransactionV2 also looks at versions, because a proxy may pass the feature on and hide what it needs.
func hasTransactionV2(broker client.Capabilities) bool {
	return broker.Feature("transaction.version") >= 2 && broker.MaxVersion(protocol.Produce) >= 12 &&
		broker.MaxVersion(protocol.EndTxn) >= 5 && broker.MaxVersion(protocol.TxnOffsetCommit) >= 5
}

// Commit flushes the transaction and commits it. Its error says what to do next:
//
//   - [ErrAbortRequired]: nothing is committed, for example because one of the sends failed. Call Abort.
//   - [ErrCommitAgain]: time ran out, and the commit may have happened. Call Commit again.
//   - [ErrFatal], of which [ErrFenced] is one: close the producer.
func (p *Producer) Commit(ctx context.Context) error {
	if err := p.stopSends(true); err != nil {
		return err
	}
	if err := p.awaitTransaction(ctx); err != nil {
		return advise(ErrCommitAgain, err)
	}
	if err := p.beginCommit(); err != nil {
		return err
	}
	return p.endTransaction(ctx, true)
}

func (p *Producer) beginCommit() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.txn.fatal != nil:
		return p.txn.fatal
	case errors.Is(p.txn.err, ErrAborted): // An Abort did not finish.
		return advise(ErrAbortRequired, p.txn.err)
	case p.txn.err != nil:
		return p.txn.err
	}
	p.txn.state = txnCommitting
	return nil
}

// Abort fails the transaction's waiting records with [ErrAborted], and hides its stored ones from read_committed
// consumers. It returns nil only if nothing of the transaction is committed. After [ErrRetriable], call it again.
// After a Commit that ended with [ErrCommitAgain] it may return that too. Any other failure is [ErrFatal].
func (p *Producer) Abort(ctx context.Context) error {
	if err := p.stopSends(false); err != nil {
		return err
	}
	if err := p.awaitTransaction(ctx); err != nil {
		return advise(ErrRetriable, err)
	}
	return p.endTransaction(ctx, false)
}

func (p *Producer) abortIfOpen(ctx context.Context) error {
	p.mu.Lock()
	open := p.txn.state == txnOpen || p.txn.state == txnEnding
	p.mu.Unlock()
	if !open || ctx.Err() != nil {
		return nil
	}
	return p.Abort(ctx)
}

// stopSends makes the transaction take no more records. For an abort it also fails those that wait.
func (p *Producer) stopSends(commit bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.txn.fatal != nil:
		return p.txn.fatal
	case p.txn.state == txnReady:
		return errNoTransaction
	case p.txn.state == txnCommitting && !commit:
		return errCommitPending
	case p.txn.state == txnOpen:
		p.txn.state = txnEnding
	}
	if !commit {
		p.txn.err = ErrAborted
		p.txn.newPartitions = nil
		p.failAll(ErrAborted)
	}
	return nil
}

// awaitTransaction waits until every record has its outcome, and no partition is being added. One that was added after
// the end would open another transaction.
func (p *Producer) awaitTransaction(ctx context.Context) error {
	p.mu.Lock()
	adding := p.txn.adding
	p.mu.Unlock()
	if adding != nil {
		select {
		case <-adding:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return p.awaitOutcomes(ctx)
}
