package produce

import (
	"math"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

// split replaces a batch that the broker found too large, and certainly did not store, with its two halves.
// They share out its sequence numbers, so the batches behind it keep theirs.
func (p *Producer) split(b *batch) (err error) {
	plain := []byte(b.wire[record.HeaderSize:])
	if b.wire.Codec() != 0 {
		if plain, err = (&record.Decompressor{Limit: math.MaxInt32}).Decompress(nil, b.wire); err != nil {
			return err
		}
	}
	var builders [2]record.Builder
	for i := range builders {
		builders[i].Reset(make([]byte, record.HeaderSize))
	}
	middle := len(b.entries) / 2
	for i, cursor := 0, b.wire.Records(plain); cursor.More(); i++ {
		var r record.Record
		if err := cursor.Next(&r); err != nil {
			return err
		}
		builders[min(i/middle, 1)].Append(r.Timestamp, &r.Content, r.Size())
	}

	first := p.halfOf(b, &builders[0], b.entries[:middle])
	second := p.halfOf(b, &builders[1], b.entries[middle:])
	if b.numbered {
		second.origin.Sequence = sequenceAfter(b.origin.Sequence, middle)
	}
	p.ledger.insertAfter(b, first)
	p.ledger.insertAfter(first, second)
	p.ledger.remove(b)
	b.partition.queue.replace(b, first, second)

	t := b.partition.topic
	t.ceiling = min(t.ceiling, max(b.builder.Len()/2, smallestBuffer))
	p.stats.SplitBatches++
	b.delivered = true // Its halves report for it.
	return nil
}

func (p *Producer) halfOf(b *batch, records *record.Builder, entries []entry) *batch {
	half := p.newBatch(b.partition, p.memory.take(records.Len()))
	records.MoveTo(half.buffer)
	half.builder, half.entries = *records, append(half.entries, entries...)
	half.serial, half.deadline, half.origin, half.numbered = b.serial, b.deadline, b.origin, b.numbered
	p.memory.used += len(entries) * entrySize
	return half
}
