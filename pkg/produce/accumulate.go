package produce

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

// timestamp is the record's, in milliseconds since 1970.
func (p *Producer) timestamp(a *arrival) int64 {
	if a.Timestamp.IsZero() {
		return (a.sent + p.wallOffset).Milliseconds()
	}
	return a.Timestamp.UnixMilli()
}

// appendToOpenBatch is the path of most records. It closes a batch that is full, but not one that only lacks memory: under
// pressure that would leave all batches as small as they began. Only a send whose turn it is may take memory that others wait for.
func (p *Producer) appendToOpenBatch(part *partition, a *arrival, inTurn bool) bool {
	b := part.open
	if b == nil {
		return false
	}
	timestamp := p.timestamp(a)
	size := b.builder.Len() + b.builder.Growth(timestamp, a.size)
	if size > b.limit {
		p.closeBatch(part)
		return false
	}
	if !p.memory.has(entrySize) || size > cap(b.buffer) && (len(p.memory.waiters) > 0 && !inTurn || !p.grow(b, size)) {
		return false
	}
	p.append(b, a, timestamp)
	return true
}

func (p *Producer) append(b *batch, a *arrival, timestamp int64) {
	b.builder.Append(timestamp, &a.content, a.size)
	b.entries = append(b.entries, entry{a.done, a.Tag, a.sent, timestamp, int32(len(a.Key)), int32(len(a.Value))})
	p.memory.used += entrySize
	if a.urgent {
		b.lingerUntil = 0
		b.partition.wakeLink()
	}
}

// grow moves a batch into a larger buffer, if one can be had without waiting.
func (p *Producer) grow(b *batch, size int) bool {
	size = p.memory.bufferSize(size)
	if !p.memory.has(size + entrySize) {
		return false
	}
	larger := p.memory.take(size)
	b.builder.MoveTo(larger)
	p.memory.give(b.buffer)
	b.buffer = larger
	return true
}

// appendToNewBatch waits for memory if need be, and then prefers a batch that is still open.
func (p *Producer) appendToNewBatch(ctx context.Context, part *partition, a *arrival) error {
	t := part.topic
	// A buffer starts as large as the partition's last batch, so that quiet partitions hold little memory
	// and busy ones copy nothing.
	size := p.memory.bufferSize(max(record.SizeAlone(a.size), min(part.lastSize, p.batchLimit(t))))
	need := size + entrySize
	if b := part.open; b != nil {
		need = max(size, p.memory.bufferSize(b.builder.Len()+b.builder.Growth(p.timestamp(a), a.size))) + entrySize
	}
	if len(p.memory.waiters) > 0 || !p.memory.has(need) {
		if err := p.awaitMemory(ctx, a, need); err != nil {
			return err
		}
		defer p.memory.wakeNext()
		if p.appendToOpenBatch(part, a, true) {
			return nil
		}
	}
	p.closeBatch(part)

	wall := time.Now()
	now := wall.Sub(p.started)
	p.wallOffset = time.Duration(wall.UnixNano()) - now // follows the wall clock when that is set

	b := p.newBatch(part, p.memory.take(size))
	b.limit, b.lingerUntil, b.deadline = p.batchLimit(t), now+p.config.Linger, now+p.config.DeliveryTimeout
	p.ledger.add(b)
	part.queue.push(b)
	part.open, t.lastUse = b, now
	p.append(b, a, p.timestamp(a))
	p.stats.PeakBuffered = max(p.stats.PeakBuffered, p.memory.used)

	if p.transactional() {
		p.enlist(part)
	}
	if b.builder.Len() >= b.limit {
		p.closeBatch(part)
	}
	p.schedule(part)
	return nil
}

// closeBatch makes the partition's open batch, if it has one, ready to send.
func (p *Producer) closeBatch(part *partition) {
	if part.open != nil {
		part.lastSize, part.open = part.open.builder.Len(), nil
		part.wakeLink()
	}
}

// batchLimit is the size before compression at which the topic's batches should come out near BatchSize.
func (p *Producer) batchLimit(t *topic) int {
	return min(int(float64(min(p.config.BatchSize, t.ceiling))/t.compressionRatio), t.ceiling, p.config.BufferMemory/2)
}

// awaitMemory returns, in turn, once need bytes are free. The caller must then wake the next in line.
func (p *Producer) awaitMemory(ctx context.Context, a *arrival, need int) (err error) {
	turn := p.memory.join(need)
	p.wakeLinks() // Batches do not linger while a send waits for their memory.
	for err == nil && !p.memory.serves(turn) {
		err = p.block(ctx, a, turn.woken)
	}
	if errors.Is(err, errBlocked) {
		if err = p.admits(); err == nil && !p.memory.serves(turn) {
			err = timeout(fmt.Sprintf("buffer.memory (%d bytes) stayed full for max.block.ms (%v)", p.config.BufferMemory, p.config.MaxBlock), nil)
		}
	}
	p.memory.leave(turn)
	if err != nil {
		p.memory.wakeNext()
	}
	return err
}
