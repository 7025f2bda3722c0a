package produce

import (
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
)

var errLeftOut = errors.New("the broker's reply left the partition out")

// onAck acts on the broker's answer for one batch.
func (p *Producer) onAck(b *batch, ack *wire.ProduceAck) {
	switch {
	case !ack.Present:
		b.inDoubt = true
		p.retry(b, errLeftOut)
	case ack.Code == 0:
		p.acknowledge(b, ack.BaseOffset, ack.LogAppendTime)
	case ack.Code == kafka.DuplicateSequenceNumber:
		p.acknowledge(b, -1, -1)
	default:
		p.onRefusal(b, ack)
	}
}

func (p *Producer) acknowledge(b *batch, offset, logAppendTime int64) {
	part := b.partition
	if part.inFlight == 0 && b == part.queue.all()[0] {
		part.proven = true
	}
	if offset >= 0 {
		part.lastOffset = max(part.lastOffset, offset+int64(len(b.entries))-1)
	}
	p.stats.AcknowledgedRecords += int64(len(b.entries))
	p.settle(b, offset, logAppendTime, nil)
}

func (p *Producer) onRefusal(b *batch, ack *wire.ProduceAck) {
	part := b.partition
	part.proven = false
	b.inDoubt = b.inDoubt || mayBeStored(ack)
	err := fmt.Errorf("%v: %w", part, &client.Error{Code: ack.Code, Message: ack.Message})

	switch code := ack.Code; {
	case b.numbered && (code == kafka.OutOfOrderSequenceNumber || code == kafka.UnknownProducerId),
		b.numbered && code == kafka.InvalidProducerEpoch && !p.transactional():
		if b.err == nil {
			b.err = err
		}
		if b.failures > 0 || b == part.queue.all()[0] && !part.broken {
			p.backOff(b)
		}
		p.onSequenceError(b, ack.LogStartOffset, err)
	case code == kafka.MessageSizeTooLarge || code == kafka.RecordListTooLarge:
		if len(b.entries) == 1 || b.inDoubt || p.split(b) != nil {
			p.fail(b, err)
		}
	case client.Retriable(err):
		p.retry(b, err)
	default:
		p.fail(b, err)
	}
}

// mayBeStored reports whether the leader may have appended a batch that it answered with an error.
func mayBeStored(ack *wire.ProduceAck) bool {
	switch ack.Code {
	case kafka.RequestTimedOut, kafka.NotEnoughReplicasAfterAppend, kafka.NetworkException, kafka.KafkaStorageError, kafka.Unknown:
		return true
	case kafka.NotLeaderForPartition, kafka.UnknownTopicOrPartition, kafka.FencedLeaderEpoch:
		return ack.BaseOffset >= 0 // The leader appended it, and was deposed while it waited for the followers.
	default:
		return false
	}
}

// retry leaves a batch in its queue for another attempt, if it has one left.
func (p *Producer) retry(b *batch, err error) {
	b.partition.proven, b.err = false, err
	p.backOff(b)
	p.wantMetadata.Raise()
	if b.failures > p.config.Client.Retries || p.txn.doom != nil {
		p.fail(b, err)
	}
}

func (p *Producer) backOff(b *batch) {
	b.failures++
	b.partition.retryAt = p.now() + backoff.Delay(p.config.Client.RetryBackoff, p.config.Client.RetryBackoffMax, b.failures)
}
