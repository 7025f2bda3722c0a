package produce

import "github.com/kgo-cli/kgo/internal/protocol/record"

// splitOrFail replaces a batch that the broker found too large with its two halves, if it certainly is not stored.
// The halves share out its sequence numbers, so the batches behind it keep theirs.
func (p *Producer) splitOrFail(b *batch, tooLarge error) {
	records, err := b.decode()
	if err != nil || len(records) == 1 || b.inDoubt {
		p.fail(b, tooLarge)
		return
	}

	middle := len(records) / 2
	middleEntry := b.sentEntries()[middle]
	first := p.partOf(b, records[:middle], 0, middleEntry)
	second := p.partOf(b, records[middle:], middleEntry, len(b.entries))
	if b.hasSequence {
		second.origin.Sequence = sequenceAfter(b.origin.Sequence, middle)
	}
	p.incomplete.insertAfter(b, first)
	p.incomplete.insertAfter(first, second)
	p.incomplete.remove(b)
	b.partition.queue.replace(b, first, second)

	t := b.partition.topic
	t.maxBatchSize = min(t.maxBatchSize, max(b.builder.Len()/2, smallestBuffer))
	p.stats.SplitBatches++
	b.reported = true // Its halves report for it.
}

// partOf makes a batch of the entries of b from first up to end, whose records are given.
func (p *Producer) partOf(b *batch, records []record.Record, first, end int) *batch {
	// The size is known only once the records are encoded, so they move into the pool's memory afterwards.
	half := p.newBatch(b.partition, make([]byte, record.HeaderSize))
	for i := range records {
		half.appendDecoded(&records[i])
	}
	half.buffer = p.memory.take(half.builder.Len())
	half.builder.MoveTo(half.buffer)

	half.entries = append(half.entries, b.entries[first:end]...)
	p.memory.used += len(half.entries) * entrySize
	half.rejected = map[int]error{}
	for i, err := range b.rejected {
		if first <= i && i < end {
			half.rejected[i-first] = err
		}
	}
	half.serial = b.serial
	half.deadline = b.deadline
	half.origin = b.origin
	half.hasSequence = b.hasSequence
	return half
}
