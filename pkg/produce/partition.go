package produce

import (
	"fmt"
	"math"
)

// never is later than any instant.
const never = instant(math.MaxInt64)

// partition is the queue of one partition's batches. They are sent in order. After a failure nothing more is
// sent until all requests are answered, and then sending starts again from the oldest batch.
type partition struct {
	topic *topic
	id    int32

	queue    batchQueue // every batch that is not yet handed over for delivery, oldest first
	open     *batch     // the newest, while it takes records
	lastSize int

	link     *link // to the leader; nil while there is none
	listedOn *link // whose list of waiting partitions has this one
	// boardedOn keeps a partition that moved away and back, and so is listed twice, from joining a request twice.
	boardedOn *flight
	inFlight  int
	// proven is set once the leader has acknowledged the oldest batch, with none behind it in flight. Until then
	// one batch goes at a time: a broker that knows nothing of the producer accepts any sequence number.
	proven  bool
	retryAt instant

	identity     identity // that sequence counts under
	nextSequence int32
	broken       bool  // the sequence has a hole, and must start again under a new identity
	lastOffset   int64 // of the last acknowledged record
	enlistment   enlistment
}

func newPartition(t *topic, id int32) *partition {
	return &partition{topic: t, id: id, identity: noIdentity(), lastOffset: -1}
}

func (part *partition) String() string { return fmt.Sprintf("%s-%d", part.topic.Name, part.id) }

func (part *partition) wakeLink() {
	if part.link != nil {
		part.link.wakeIfFree()
	}
}

// schedule sees to it that a partition with batches is looked at by its link, or gets one.
func (p *Producer) schedule(part *partition) {
	switch {
	case part.queue.len() == 0:
	case part.link == nil:
		p.wantMetadata.Raise()
	case part.listedOn != part.link:
		part.listedOn = part.link
		part.link.waiting = append(part.link.waiting, part)
		fallthrough
	default:
		part.wakeLink()
	}
}

// candidate returns the batch that the partition would send next, or nil if it must wait for an event.
func (p *Producer) candidate(part *partition) *batch {
	if part.inFlight > 0 && (!part.proven || part.broken) || p.transactional() && part.enlistment != enlisted {
		return nil
	}
	if part.broken {
		p.mendSequence(part)
	}
	window := part.queue.all()
	if p.idempotent {
		window = window[:min(len(window), rememberedBatches)]
	}
	for _, b := range window {
		if !b.inFlight && !b.settled {
			if p.keepsFilling(b) || p.idempotent && !b.numbered && !p.adoptIdentity(part) {
				return nil
			}
			return b
		}
	}
	return nil
}

// keepsFilling holds an open batch back behind one in flight while memory is short. With thousands of partitions, pipelining
// would cut the buffer into tiny batches, and a broker pays for each.
func (p *Producer) keepsFilling(b *batch) bool {
	return b == b.partition.open && b.partition.inFlight > 0 && p.memory.used > p.memory.limit/4 && b.serial > p.ledger.flushed && b.lingerUntil > 0
}

// readyAt is when b may be sent.
func (p *Producer) readyAt(b *batch) instant {
	if b != b.partition.open || b.serial <= p.ledger.flushed || len(p.memory.waiters) > 0 {
		return b.partition.retryAt
	}
	return max(b.partition.retryAt, b.lingerUntil)
}

// settle fixes a batch's outcome. Outcomes are delivered in the order of the queue.
func (p *Producer) settle(b *batch, offset, logAppendTime int64, err error) {
	part := b.partition
	b.settled, b.offset, b.logAppendTime, b.err = true, offset, logAppendTime, err
	if part.open == b {
		part.open = nil
	}
	for part.queue.len() > 0 && part.queue.all()[0].settled {
		p.ledger.settled = append(p.ledger.settled, part.queue.pop())
		p.wantDelivery.Raise()
	}
}

// fail gives up on a batch.
func (p *Producer) fail(b *batch, err error) {
	part := b.partition
	b.inDoubt = b.inDoubt || b.inFlight
	part.broken = part.broken || b.numbered
	p.stats.FailedRecords += int64(len(b.entries))
	p.settle(b, -1, -1, err)
	if p.transactional() {
		p.doomTransaction(err)
	}
	part.wakeLink()
}

// failWaiting gives up on the partition's batches that are not in flight.
func (p *Producer) failWaiting(part *partition, err error) {
	for _, b := range append([]*batch(nil), part.queue.all()...) {
		if !b.settled && !b.inFlight {
			p.fail(b, err)
		}
	}
}

// failAll gives up on every batch that is not in flight.
func (p *Producer) failAll(err error) {
	for b := p.ledger.oldest; b != nil; b = b.newer {
		if !b.settled && !b.inFlight {
			p.fail(b, err)
		}
	}
}
