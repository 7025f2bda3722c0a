package produce

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// transactionAbortable has no name in kafka-go.
const transactionAbortable kafka.Error = 120

// forTransactionVersion pins the version of EndTxn or TxnOffsetCommit, by which a broker tells the client's
// transaction version.
func forTransactionVersion(request kmsg.Request, v2 bool) wire.Kmsg {
	const firstOfV2 = 5
	if v2 {
		return wire.Kmsg{Request: request, MinVersion: firstOfV2}
	}
	return wire.Kmsg{Request: request, MaxVersion: firstOfV2 - 1}
}

// endTransaction sends EndTxn, unless the coordinator has never heard of the transaction.
func (p *Producer) endTransaction(ctx context.Context, commit bool) error {
	p.mu.Lock()
	txn, producerID := p.txn, p.producerID
	p.mu.Unlock()

	next := producerID
	var err error
	if txn.started {
		err = p.askCoordinator(ctx, func(ctx context.Context) (err error) {
			next, err = p.endTxn(ctx, producerID, commit, txn.v2)
			return err
		})
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	// In version 1 there is nothing to abort if the coordinator refused, or never got, the transaction's partitions.
	if !commit && !txn.v2 && !txn.confirmed && errors.Is(err, kafka.InvalidTransactionState) {
		p.txn.epochBumpRequired = true
	} else if err != nil {
		return p.handleEndTxnError(commit, err)
	}

	// In version 1 all transactions share an epoch, so an EndTxn that is still on its way would end the next one.
	if p.txn.unanswered && !txn.v2 {
		p.txn.epochBumpRequired = true
	}
	for _, part := range p.txn.partitions {
		part.txnStatus = notInTxn
		part.sequenceGap = false
	}
	p.producerID = next
	p.txn.transaction = transaction{}
	p.unreported = unreportedFailures{} // The transaction's end speaks for its records.
	return nil
}

// endTxn makes one attempt, and returns the producer id and epoch to go on with.
func (p *Producer) endTxn(
	ctx context.Context, current producerIDAndEpoch, commit, v2 bool,
) (producerIDAndEpoch, error) {
	request := &kmsg.EndTxnRequest{
		TransactionalID: p.config.TransactionalID, ProducerID: current.id, ProducerEpoch: current.epoch, Commit: commit,
	}
	response, err := wire.CallKmsg[*kmsg.EndTxnResponse](ctx, p.client, nil, forTransactionVersion(request, v2))
	if err == nil {
		err = client.ErrorFor(response.ErrorCode, "")
	}
	if err != nil || !v2 || response.ProducerID < 0 {
		return current, err
	}
	return producerIDAndEpoch{id: response.ProducerID, epoch: response.ProducerEpoch}, nil
}

func (p *Producer) handleEndTxnError(commit bool, cause error) error {
	err := fmt.Errorf("ending the transaction: %w", cause)
	switch {
	case transient(cause) && commit:
		return advise(ErrCommitAgain, err)
	case transient(cause):
		return advise(ErrRetriable, err)
	case commit && isAny(cause, transactionAbortable, kafka.UnknownProducerId):
		p.txn.state = txnEnding
		p.failTransaction(advise(ErrAbortRequired, err))
		return p.txn.err
	case commit && p.txn.unanswered:
		err = fmt.Errorf("%w; an earlier attempt had no response, and may have committed it", err)
	case !commit && errors.Is(cause, kafka.InvalidTransactionState):
		err = fmt.Errorf("the coordinator refuses to abort the transaction, which may have committed: %w", cause)
	}
	p.txn.fatal = advise(ErrFatal, err)
	if isAny(cause, kafka.ProducerFenced, kafka.InvalidProducerEpoch) {
		p.txn.fatal = advise(ErrFenced, err)
	}
	return p.txn.fatal
}
