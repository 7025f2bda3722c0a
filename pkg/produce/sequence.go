package produce

import (
	"errors"
	"math"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

var errOvertaken = errors.New("a later batch was stored first, so this one would be out of order")

// adoptProducerID moves a partition on to the producer's current id and epoch, and sequence number 0, once every
// batch that it numbered under the last one is complete.
func (p *Producer) adoptProducerID(part *partition) {
	switch {
	case p.producerID == noProducerID():
		p.wantCoordinator.Raise()
	case part.producerID == p.producerID || part.sequenceGap:
	case part.inFlight == 0 && !part.queue.oldest().hasSequence:
		part.producerID = p.producerID
		part.nextSequence = 0
		part.mayPipeline = false
	}
}

func (p *Producer) canAssignSequence(part *partition) bool {
	return !part.sequenceGap && part.producerID == p.producerID && p.producerID != noProducerID()
}

func (p *Producer) assignSequence(b *batch) {
	part := b.partition
	b.hasSequence = true
	b.origin = record.Origin{
		ProducerID:    part.producerID.id,
		Epoch:         part.producerID.epoch,
		Sequence:      part.nextSequence,
		Transactional: p.transactional(),
	}
	part.nextSequence = sequenceAfter(part.nextSequence, b.recordCount())
}

func sequenceAfter(sequence int32, records int) int32 {
	return (sequence + int32(records)) & math.MaxInt32
}

// restartSequence starts a partition whose sequence has a gap again from 0. Nothing of it may be in flight.
//
// A batch in doubt keeps its numbers, since only under them can the broker tell whether it has the batch.
// While there is one, the gap stays, and the partition goes on retrying in the old sequence.
func (p *Producer) restartSequence(part *partition) {
	if slices.ContainsFunc(part.queue.all(), func(b *batch) bool { return b.inDoubt && !b.completed }) {
		return
	}
	overtaken := false
	for _, b := range slices.Backward(slices.Clone(part.queue.all())) {
		switch {
		case b.completed:
			overtaken = overtaken || b.err == nil
		case overtaken:
			p.fail(b, errOvertaken)
		default:
			b.hasSequence = false
		}
	}
	// Only the coordinator can bump the epoch of a transactional id.
	if part.producerID == p.producerID && !p.transactional() {
		p.producerID = p.producerID.bumpEpoch()
	}
	part.sequenceGap = false
	part.producerID = noProducerID()
}

func (p *Producer) isSequenceError(code kafka.Error) bool {
	return code == kafka.OutOfOrderSequenceNumber || code == kafka.UnknownProducerId ||
		code == kafka.InvalidProducerEpoch && !p.transactional()
}

// handleSequenceError handles a broker's refusal of a batch's producer id, epoch or sequence number.
func (p *Producer) handleSequenceError(b *batch, logStartOffset int64, err error) {
	part := b.partition
	oldest := b == part.queue.oldest()
	ownGap := part.sequenceGap || part.producerID != p.producerID
	// Retention has taken all that the broker knew of this producer.
	expired := logStartOffset > part.lastOffset
	restartable := ownGap || expired
	if p.transactional() {
		// In the same epoch, only a broker that knows nothing of the producer takes sequence number 0 again.
		restartable = expired && errors.Is(err, kafka.UnknownProducerId)
	}
	if oldest && !restartable {
		p.fail(b, err) // The broker has lost records, and the caller must hear of it.
		return
	}

	if b.err == nil {
		b.err = err
	}
	if b.failures > 0 || oldest && !part.sequenceGap {
		p.backOff(b, err)
	}
	if !oldest {
		return // This only echoes the failure of an earlier batch, which is retried first.
	}
	// The old sequence is at its end, so it cannot tell what became of a batch in doubt.
	part.sequenceGap = true
	for _, stranded := range slices.Clone(part.queue.all()) {
		if stranded.inDoubt && !stranded.completed && !stranded.inFlight {
			p.fail(stranded, err)
		}
	}
}
