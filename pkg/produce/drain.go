package produce

// writeBytes is about the most that a sender gathers for one write, so that the broker works on one lot of
// requests while the next is compressed. It may always gather a request for each compressor.
const writeBytes = 256 << 10

// drain moves ready batches from the accumulator into as many requests as the sender may have in flight. If it runs
// out of ready batches, it returns when to look again.
func (s *sender) drain(now instant) (next instant) {
	if now < s.throttledUntil {
		return s.throttledUntil
	}
	size := 0
	for s.inFlight < s.config.MaxInFlight && (size < writeBytes || len(s.drained) < cap(s.compressors)) {
		first, lingered := s.firstReady(now)
		if first > now {
			return first
		}
		size += s.drainInto(s.newRequest(), now, lingered)
	}
	return never
}

// firstReady returns when the first batch is ready, and whether one is ready that is not full.
func (s *sender) firstReady(now instant) (first instant, lingered bool) {
	first = never
	for _, part := range s.waiting {
		if b := s.nextBatch(part); b != nil {
			at := s.readyAt(b)
			first = min(first, at)
			lingered = lingered || at <= now && b == part.open
		}
	}
	return first, lingered
}

// drainInto puts one batch of each ready partition into a request, because a broker's cost is mostly per request.
// Once one batch has lingered long enough, the others that linger go with it. Full batches leave them to fill.
func (s *sender) drainInto(request *inFlightRequest, now instant, takeLingering bool) (size int) {
	passedOver := s.waiting[:0]
	for _, part := range s.waiting {
		b := s.nextBatch(part)
		ready := b != nil && !part.drained && part.retryAt <= now && (takeLingering || s.readyAt(b) <= now)
		if !ready || size > 0 && size+b.size() > s.config.MaxRequestSize {
			passedOver = append(passedOver, part)
			continue
		}
		request.add(b)
		size += b.size()
		part.drained = true
		s.justDrained = append(s.justDrained, part)
	}
	for _, part := range s.justDrained {
		part.drained = false
	}
	passedOver = append(passedOver, s.justDrained...)
	s.waiting = passedOver
	s.justDrained = s.justDrained[:0]
	return size
}

// nextBatch returns the batch that the partition would send next, or nil if it must wait for an event.
// If the partition's sequence is due to start again, this is where it does.
func (p *Producer) nextBatch(part *partition) *batch {
	if part.inFlight > 0 && (!part.mayPipeline || part.sequenceGap) {
		return nil
	}
	if p.transactional() && part.txnStatus != addedToTxn {
		return nil
	}
	if part.sequenceGap {
		p.restartSequence(part)
	}
	window := part.queue.all()
	if p.idempotent {
		window = window[:min(len(window), rememberedBatches)]
	}
	for _, b := range window {
		switch {
		case b.inFlight && p.mustGoAlone(b):
			return nil
		case b.inFlight || b.completed:
			continue
		case p.keepsFilling(b):
			return nil
		case !p.idempotent || b.hasSequence:
			return b
		}
		p.adoptProducerID(part)
		if !p.canAssignSequence(part) {
			return nil
		}
		return b
	}
	return nil
}

// mustGoAlone reports whether nothing may follow b until it has its response. A compacted topic rejects a batch that
// has a null key, and without sequence numbers the next batch would be stored before the rest of this one.
func (p *Producer) mustGoAlone(b *batch) bool {
	return !p.idempotent && b.hasNullKey && !b.partition.topic.takesNullKeys
}

// keepsFilling holds an open batch back behind one in flight while memory is short. With thousands of partitions,
// pipelining would cut the buffer into tiny batches, and a broker pays for each.
func (p *Producer) keepsFilling(b *batch) bool {
	if b != b.partition.open || b.partition.inFlight == 0 {
		return false
	}
	urgent := b.serial <= p.incomplete.flushed || b.lingerUntil == 0
	return !urgent && p.memory.used > p.memory.limit/4
}

// readyAt is when b may be sent.
func (p *Producer) readyAt(b *batch) instant {
	if b != b.partition.open || b.serial <= p.incomplete.flushed || len(p.memory.waiters) > 0 {
		return b.partition.retryAt
	}
	return max(b.partition.retryAt, b.lingerUntil)
}
