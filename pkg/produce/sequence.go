package produce

import (
	"errors"
	"math"
	"slices"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

var errOvertaken = errors.New("a later batch was stored first, so this one would be out of order")

// adoptIdentity reports whether the partition can number a new batch. It moves on to the producer's current
// identity only when every batch that it numbered under the last one is settled.
func (p *Producer) adoptIdentity(part *partition) bool {
	switch {
	case part.broken:
		return false
	case p.identity == noIdentity():
		p.wantCoordinator.Raise()
		return false
	case part.identity == p.identity:
		return true
	case part.inFlight > 0 || part.queue.all()[0].numbered:
		return false
	}
	part.identity, part.nextSequence, part.proven = p.identity, 0, false
	return true
}

func (p *Producer) number(b *batch) {
	part := b.partition
	b.numbered = true
	b.origin = record.Origin{
		ProducerID: part.identity.id, Epoch: part.identity.epoch, Sequence: part.nextSequence, Transactional: p.transactional(),
	}
	part.nextSequence = sequenceAfter(part.nextSequence, len(b.entries))
}

func sequenceAfter(sequence int32, records int) int32 {
	return (sequence + int32(records)) & math.MaxInt32
}

// mendSequence starts a broken partition again under a new identity. Nothing of it may be in flight.
//
// A batch in doubt keeps its numbers, since only under them can the broker tell whether it has the batch.
// While there is one, the partition stays broken and goes on retrying in the old sequence.
func (p *Producer) mendSequence(part *partition) {
	if slices.ContainsFunc(part.queue.all(), func(b *batch) bool { return b.inDoubt && !b.settled }) {
		return
	}
	overtaken := false
	for _, b := range slices.Backward(slices.Clone(part.queue.all())) {
		switch {
		case b.settled:
			overtaken = overtaken || b.err == nil
		case overtaken:
			p.fail(b, errOvertaken)
		default:
			b.numbered = false
		}
	}
	if part.identity == p.identity {
		p.identity = p.identity.next()
	}
	part.broken, part.identity = false, noIdentity()
}

// onSequenceError handles a broker's refusal of a batch's numbers.
func (p *Producer) onSequenceError(b *batch, logStartOffset int64, err error) {
	part := b.partition
	switch {
	case b != part.queue.all()[0]:
		// An echo of the failure of an earlier batch, which is retried first.
	case p.transactional():
		p.fail(b, err) // Only the coordinator can give a transactional id a new epoch.
	case part.broken || part.identity != p.identity || logStartOffset > part.lastOffset:
		// The hole is of our own making, or retention has taken all that the broker knew of this producer.
		// The old sequence is at its end, and can no longer tell what became of a batch in doubt.
		part.broken = true
		for _, stranded := range slices.Clone(part.queue.all()) {
			if stranded.inDoubt && !stranded.settled && !stranded.inFlight {
				p.fail(stranded, err)
			}
		}
	default:
		p.fail(b, err) // The broker has lost records, and the caller must hear of it.
	}
}
