package produce

import (
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
)

var errLeftOut = &client.Error{Code: kafka.NetworkException, Message: "the broker's response left the partition out"}

// handleResponse acts on what a produce response says of one batch.
func (p *Producer) handleResponse(b *batch, ack *wire.ProduceAck) {
	switch {
	case !ack.Present:
		b.inDoubt = true
		p.wantMetadata.Raise()
		p.retry(b, errLeftOut)
	case ack.Code == 0:
		p.acknowledge(b, ack.BaseOffset, ack.LogAppendTime)
	case ack.Code == kafka.DuplicateSequenceNumber:
		p.acknowledge(b, -1, -1)
	default:
		p.handleError(b, ack)
	}
}

func (p *Producer) acknowledge(b *batch, offset, logAppendTime int64) {
	part := b.partition
	if part.inFlight == 0 && b == part.queue.oldest() {
		part.mayPipeline = true
	}
	if offset >= 0 {
		part.lastOffset = max(part.lastOffset, offset+int64(b.recordCount())-1)
	}
	if b.hasNullKey {
		part.topic.takesNullKeys = true
	}
	p.stats.AcknowledgedRecords += int64(b.recordCount())
	p.complete(b, offset, logAppendTime, nil)
}

func (p *Producer) handleError(b *batch, ack *wire.ProduceAck) {
	part := b.partition
	part.mayPipeline = false
	b.inDoubt = b.inDoubt || mayBeStored(ack)
	err := partitionError(part, ack.Code, ack.Message)

	switch code := ack.Code; {
	case code == kafka.UnknownProducerId && ack.LogStartOffset < 0:
		// The partition moved as the broker answered. The next response tells whether retention is the cause.
		p.wantMetadata.Raise()
		p.retry(b, err)
	case b.hasSequence && p.isSequenceError(code):
		p.handleSequenceError(b, ack.LogStartOffset, err)
	case code == kafka.MessageSizeTooLarge || code == kafka.RecordListTooLarge:
		p.splitOrFail(b, err)
	case len(ack.RecordErrors) > 0:
		p.handleRecordErrors(b, ack)
	case code == kafka.ConcurrentTransactions:
		p.retry(b, err)
	case client.Retriable(err):
		p.wantMetadata.Raise()
		p.followLeaderHint(b, ack)
		p.retry(b, err)
	default:
		p.fail(b, err)
	}
}

func partitionError(part *partition, code kafka.Error, message string) error {
	return fmt.Errorf("%v: %w", part, &client.Error{Code: code, Message: message})
}

// mayBeStored reports whether the leader may have appended a batch that it answered with an error.
func mayBeStored(ack *wire.ProduceAck) bool {
	switch ack.Code {
	case kafka.RequestTimedOut, kafka.NotEnoughReplicasAfterAppend, kafka.NetworkException, kafka.KafkaStorageError,
		kafka.Unknown:
		return true
	case kafka.NotLeaderForPartition, kafka.UnknownTopicOrPartition, kafka.FencedLeaderEpoch:
		return ack.BaseOffset >= 0 // The leader appended it, and was deposed while it waited for the followers.
	default:
		return false
	}
}

// retry leaves a batch in its queue for another attempt, if it has one left.
func (p *Producer) retry(b *batch, err error) {
	b.partition.mayPipeline = false
	b.err = err
	if b.failures >= p.config.Client.Retries || p.txn.err != nil {
		p.fail(b, err)
		return
	}
	p.backOff(b, err)
}

func (p *Producer) backOff(b *batch, cause error) {
	part := b.partition
	b.failures++
	var delay instant
	switch {
	case part.leaderEpoch > b.leaderEpoch: // A new leader need not be given time.
	case errors.Is(cause, kafka.ConcurrentTransactions):
		delay = p.concurrentTransactionsBackoff(b.failures)
	default:
		delay = p.retryBackoff(b.failures)
	}
	part.retryAt = p.now() + delay
	p.retries = append(p.retries, client.RetryEvent{
		Operation: "produce to " + part.String(), Failures: b.failures, Backoff: delay, Err: cause,
	})
}

func (p *Producer) retryBackoff(failures int) instant {
	return backoff.Delay(p.config.Client.RetryBackoff, p.config.Client.RetryBackoffMax, failures)
}
