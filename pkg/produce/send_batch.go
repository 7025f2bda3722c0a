package produce

import (
	"context"
	"errors"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/client"
)

var (
	errNotABatch = errors.New("SendBatch takes one whole record batch of CreateTime, with records and without gaps")
	errKeptWhole = errors.New("the batch was given whole, and is not taken apart")
)

// SendBatch is [Producer.Send] for a batch in Kafka's record batch format, such as a consumer's PollBatches returns.
// Only its header is written anew, so it stays compressed as it is. It is never split, and interceptors do not see it
// on its way out. It has one Result, whose Offset is that of its first record and whose ValueSize is the batch's size.
//
// It must not be called from a callback.
func (p *Producer) SendBatch(ctx context.Context, to client.TopicPartition, batch []byte, done func(Result)) error {
	whole, rest, err := record.Cut(batch)
	if err != nil || whole == nil || len(rest) > 0 ||
		whole.Empty() || whole.Control() || whole.LogAppendTime() || !whole.Gapless() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.transactional() {
			return p.refuseInTransaction(errNotABatch)
		}
		return errNotABatch
	}
	return p.accept(ctx, &pendingRecord{
		Record:  Record{Topic: to.Topic, Partition: &to.Partition},
		encoded: whole, size: len(whole) - record.HeaderSize, done: done, sent: p.now(),
	})
}

func (p *Producer) appendEncoded(ctx context.Context, part *partition, r *pendingRecord) error {
	size := p.memory.bufferSize(len(r.encoded))
	if len(p.memory.waiters) > 0 || !p.memory.has(size+entrySize) {
		if err := p.awaitMemory(ctx, r, size+entrySize); err != nil {
			return err
		}
		defer p.memory.wakeNext()
	}
	b := p.queueNewBatch(part, size)
	p.schedule(part)
	b.wire = append(record.Batch(b.buffer), r.encoded...)
	b.wire.Detach()
	b.encoded = int(b.wire.Count())
	b.entries = append(b.entries, entry{
		done: r.done, sent: r.sent, timestamp: b.wire.MaxTimestamp(), valueSize: int32(len(b.wire)),
	})
	p.memory.used += entrySize
	p.stats.PeakBuffered = max(p.stats.PeakBuffered, p.memory.used)
	return nil
}
