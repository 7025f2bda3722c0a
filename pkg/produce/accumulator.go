package produce

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

// timestamp is the record's, in milliseconds since 1970.
func (p *Producer) timestamp(r *pendingRecord) int64 {
	if r.Timestamp.IsZero() {
		return (r.sent + p.wallOffset).Milliseconds()
	}
	return r.Timestamp.UnixMilli()
}

// appendToOpenBatch is the record accumulator's path for most records, and reports whether there was room. It closes a
// batch that is full, but not one that only lacks memory: under pressure that would leave all batches as small as they
// began. Only a send whose turn it is may take memory that others wait for.
func (p *Producer) appendToOpenBatch(part *partition, r *pendingRecord, inTurn bool) bool {
	b := part.open
	if b == nil {
		return false
	}
	timestamp := p.timestamp(r)
	if !b.builder.Fits(timestamp, r.size, b.limit) {
		p.closeBatch(part)
		return false
	}
	if !b.builder.Fits(timestamp, r.size, cap(b.buffer)) {
		mayGrow := inTurn || len(p.memory.waiters) == 0
		if !mayGrow {
			return false
		}
		grown := p.grow(b, b.builder.Len()+b.builder.Growth(timestamp, r.size))
		if !grown {
			return false
		}
	}
	if !p.memory.has(entrySize) {
		return false
	}
	p.append(b, r, timestamp)
	return true
}

func (p *Producer) append(b *batch, r *pendingRecord, timestamp int64) {
	b.builder.Append(timestamp, &r.content, r.size)
	b.entries = append(b.entries, entry{})
	e := &b.entries[len(b.entries)-1] // filled in place, for the reason that send gives
	e.done = r.done
	e.tag = r.Tag
	e.sent = r.sent
	e.timestamp = timestamp
	e.keySize = int32(len(r.Key))
	e.valueSize = int32(len(r.Value))
	if r.Key == nil {
		b.hasNullKey = true
	}
	p.memory.used += entrySize
	if r.urgent {
		b.lingerUntil = 0
		b.partition.wakeSender()
	}
}

// grow moves a batch into a larger buffer, if one can be had without waiting.
func (p *Producer) grow(b *batch, size int) (grown bool) {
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
func (p *Producer) appendToNewBatch(ctx context.Context, part *partition, r *pendingRecord) error {
	t := part.topic
	// A buffer starts as large as the partition's last batch, so that quiet partitions hold little memory
	// and busy ones copy nothing.
	size := p.memory.bufferSize(max(record.SizeAlone(r.size), min(part.lastSize, p.batchLimit(t))))
	need := size + entrySize
	if b := part.open; b != nil {
		need = max(size, p.memory.bufferSize(b.builder.Len()+b.builder.Growth(p.timestamp(r), r.size))) + entrySize
	}
	if len(p.memory.waiters) > 0 || !p.memory.has(need) {
		if p.inCallback() {
			// To wait would be to wait for itself, so the pool is overdrawn for this one record.
			p.memory.overdraw = true
			defer func() { p.memory.overdraw = false }()
		} else {
			if err := p.awaitMemory(ctx, r, need); err != nil {
				return err
			}
			defer p.memory.wakeNext()
		}
		appended := p.appendToOpenBatch(part, r, true)
		if appended {
			return nil
		}
	}
	b := p.queueNewBatch(part, size)
	part.open = b
	p.scheduleOpenBatch(part)
	p.append(b, r, p.timestamp(r))
	p.stats.PeakBuffered = max(p.stats.PeakBuffered, p.memory.used)
	if b.builder.Len() >= b.limit {
		p.closeBatch(part)
	}
	return nil
}

// queueNewBatch puts an empty batch behind the partition's others. The caller fills and schedules it before it lets
// go of the lock.
func (p *Producer) queueNewBatch(part *partition, size int) *batch {
	p.closeBatch(part)
	t := part.topic
	wall := time.Now()
	now := wall.Sub(p.started)
	p.wallOffset = time.Duration(wall.UnixNano()) - now // follows the wall clock when that is set

	b := p.newBatch(part, p.memory.take(size))
	b.limit = p.batchLimit(t)
	b.lingerUntil = now + p.config.Linger
	b.deadline = now + p.config.DeliveryTimeout
	p.incomplete.add(b)
	part.queue.push(b)
	t.lastUse = now
	if p.transactional() {
		p.maybeAddPartition(part)
	}
	return b
}

// closeBatch makes the partition's open batch, if it has one, ready to send.
func (p *Producer) closeBatch(part *partition) {
	if part.open != nil {
		part.lastSize = part.open.builder.Len()
		part.open = nil
		part.wakeSender()
	}
}

// batchLimit is the size before compression at which the topic's batches should come out near BatchSize.
func (p *Producer) batchLimit(t *topic) int {
	compressed := min(p.config.BatchSize, t.maxBatchSize)
	return min(int(float64(compressed)/t.compressionRatio), t.maxBatchSize, p.config.BufferMemory/2)
}

// awaitMemory returns, in turn, once need bytes are free. The caller must then wake the next in line.
func (p *Producer) awaitMemory(ctx context.Context, r *pendingRecord, need int) (err error) {
	turn := p.memory.join(need)
	p.wakeSenders() // Batches do not linger while a send waits for their memory.
	for err == nil && !p.memory.serves(turn) {
		err = p.block(ctx, r, turn.woken)
	}
	if errors.Is(err, errBlocked) {
		err = p.checkOpen()
		if err == nil && !p.memory.serves(turn) {
			err = timeout(fmt.Sprintf("buffer.memory (%d bytes) stayed full for max.block.ms (%v)",
				p.config.BufferMemory, p.config.MaxBlock), p.anyQuotaSince(r.sent))
		}
	}
	p.memory.leave(turn)
	if err != nil {
		p.memory.wakeNext()
	}
	return err
}
