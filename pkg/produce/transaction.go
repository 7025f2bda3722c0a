package produce

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/endtxn"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
)

var (
	// ErrAborted is the error of a record that was still waiting when its transaction was aborted.
	ErrAborted = errors.New("the transaction was aborted")

	errNoTransaction = errors.New("no transaction is open: a producer with a transactional id sends between Begin and Commit")
	errNotTxn        = errors.New("transactions need a transactional id")
	errOpen          = errors.New("the last transaction has not ended: call Commit or Abort")
	errCommitPending = errors.New("the commit may have happened: call Commit again to find out")
)

type txnState int8

const (
	txnNone       txnState = iota
	txnOpen                // takes records
	txnEnding              // takes no more
	txnCommitting          // the coordinator may have the commit
)

type transaction struct {
	state txnState
	doom  error // why it can no longer commit

	partitions []*partition  // that it has records for
	unenlisted []*partition  // those that the coordinator has yet to hear of
	enlisting  chan struct{} // not nil while it is being told, and closed after
	known      bool          // the coordinator may know of the transaction
	newEpoch   bool          // the next one must start with a new epoch
}

func (p *Producer) transactional() bool { return p.config.TransactionalID != "" }

func (t *transaction) admits() error {
	if t.state != txnOpen {
		return errNoTransaction
	}
	return t.doom
}

// doomTransaction leaves the transaction nothing but to abort, and so sends no more of it.
func (p *Producer) doomTransaction(cause error) {
	if p.txn.doom == nil && p.txn.state != txnNone && p.txn.state != txnCommitting {
		p.txn.doom = fmt.Errorf("the transaction can only be aborted: %w", cause)
		p.failAll(p.txn.doom)
	}
}

// Begin opens a transaction. The first call also fences earlier producers with the same transactional id, and
// ends what they left open. Begin, SendOffsets, Commit and Abort must not run at the same time as each other.
func (p *Producer) Begin(ctx context.Context) error {
	p.mu.Lock()
	closed, state, current, newEpoch := p.closed, p.txn.state, p.identity, p.txn.newEpoch
	p.mu.Unlock()
	switch {
	case !p.transactional():
		return errNotTxn
	case closed:
		return ErrClosed
	case state != txnNone:
		return errOpen
	}

	next := current
	if current == noIdentity() || newEpoch {
		err := p.askCoordinator(ctx, func(ctx context.Context) (err error) {
			next, err = p.requestIdentity(ctx, current)
			return err
		})
		if err != nil {
			return err
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.identity, p.txn = next, transaction{state: txnOpen}
	return nil
}

// Commit flushes the transaction and commits it. If any of its sends has failed, so does Commit, and the caller
// must Abort. After a timeout the outcome is open, and Commit may be called again. After kafka.ProducerFenced
// or kafka.InvalidProducerEpoch the producer can only be closed.
func (p *Producer) Commit(ctx context.Context) error {
	if err := p.drainTransaction(ctx, nil); err != nil {
		return err
	}
	p.mu.Lock()
	doom := p.txn.doom
	if doom == nil {
		p.txn.state = txnCommitting
	}
	p.mu.Unlock()
	if doom != nil {
		return doom
	}
	return p.endTransaction(ctx, true)
}

// Abort fails the transaction's waiting records with [ErrAborted], and hides its stored ones from
// read_committed consumers.
func (p *Producer) Abort(ctx context.Context) error {
	if err := p.drainTransaction(ctx, ErrAborted); err != nil {
		return err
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

// drainTransaction stops sends, and waits until every record has its outcome. A cause makes it an abort.
func (p *Producer) drainTransaction(ctx context.Context, cause error) error {
	p.mu.Lock()
	switch {
	case p.txn.state == txnNone:
		p.mu.Unlock()
		return errNoTransaction
	case p.txn.state == txnCommitting && cause != nil:
		p.mu.Unlock()
		return errCommitPending
	case p.txn.state == txnOpen:
		p.txn.state = txnEnding
	}
	if cause != nil {
		p.txn.doom, p.txn.unenlisted = cause, nil
		p.failAll(cause)
	}
	enlisting := p.txn.enlisting
	p.mu.Unlock()

	// A partition that joined after the end would open another transaction.
	if enlisting != nil {
		select {
		case <-enlisting:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return p.awaitOutcomes(ctx)
}

func (p *Producer) endTransaction(ctx context.Context, commit bool) error {
	p.mu.Lock()
	known, id := p.txn.known, p.identity
	p.mu.Unlock()

	var err error
	if known {
		err = p.askCoordinator(ctx, func(ctx context.Context) error {
			reply, err := wire.Call[*endtxn.Response](ctx, p.client, nil, &endtxn.Request{
				TransactionalID: p.config.TransactionalID, ProducerID: id.id, ProducerEpoch: id.epoch, Committed: commit,
			})
			if err != nil {
				return err
			}
			return client.ErrorFor(reply.ErrorCode, "")
		})
	}
	// An abort finds no transaction if the coordinator refused, or never got, all of its partitions.
	if err != nil && (commit || !errors.Is(err, kafka.InvalidTransactionState)) {
		return fmt.Errorf("ending the transaction: %w", err)
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	newEpoch := err != nil
	for _, part := range p.txn.partitions {
		newEpoch = newEpoch || part.broken
		part.enlistment, part.broken = outside, false
	}
	p.txn = transaction{newEpoch: newEpoch}
	p.ledger.unreported, p.ledger.firstUnreported = 0, nil // The transaction's end speaks for its records.
	return nil
}

// askCoordinator retries like the client, but sooner while the coordinator is ending the last transaction,
// which takes it a few milliseconds after each commit.
func (p *Producer) askCoordinator(ctx context.Context, attempt func(context.Context) error) error {
	return p.client.Retry(ctx, func(ctx context.Context) error {
		for busy := 1; ; busy++ {
			err := attempt(ctx)
			if !errors.Is(err, kafka.ConcurrentTransactions) {
				return err
			}
			if !backoff.Sleep(ctx, backoff.Delay(2*time.Millisecond, p.config.Client.RetryBackoffMax, busy)) {
				return fmt.Errorf("%w: %w", err, ctx.Err())
			}
		}
	})
}
