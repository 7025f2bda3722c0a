package produce

// writeBytes is about the most that a link gathers for one write, so that the broker works on one lot of
// requests while the next is compressed. It may always gather a request for each compressor.
const writeBytes = 256 << 10

// load puts ready batches into as many requests as the link may send now. If it finds none, it returns when
// to look again.
func (l *link) load(now instant) (next instant) {
	if now < l.holdUntil {
		return l.holdUntil
	}
	for size := 0; l.requests < l.config.MaxInFlight && (size < writeBytes || len(l.flights) < cap(l.compressors)); {
		next, lingered := l.firstReady(now)
		if next > now {
			return next
		}
		size += l.fill(l.newFlight(), now, lingered)
	}
	return never
}

// firstReady returns when the first batch is ready, and whether one is ready that is not full.
func (l *link) firstReady(now instant) (first instant, lingered bool) {
	first = never
	for _, part := range l.waiting {
		if b := l.candidate(part); b != nil {
			at := l.readyAt(b)
			first, lingered = min(first, at), lingered || at <= now && b == part.open
		}
	}
	return first, lingered
}

// fill packs one batch of each ready partition into a request, because a broker's cost is mostly per request.
// Once one batch has lingered long enough, the others that linger go with it. Full batches leave them to fill.
func (l *link) fill(f *flight, now instant, takeLingering bool) (size int) {
	passedOver := l.waiting[:0]
	for _, part := range l.waiting {
		b := l.candidate(part)
		if b == nil || part.retryAt > now || l.readyAt(b) > now && !takeLingering ||
			size > 0 && size+b.builder.Len() > l.config.MaxRequestSize || part.boardedOn == f {
			passedOver = append(passedOver, part)
			continue
		}
		l.board(f, b)
		size += b.builder.Len()
		l.served = append(l.served, part)
	}
	for _, part := range l.served {
		part.boardedOn = nil
	}
	passedOver = append(passedOver, l.served...)
	l.waiting, l.served = passedOver, l.served[:0]
	return size
}

func (l *link) board(f *flight, b *batch) {
	part := b.partition
	if part.open == b {
		part.lastSize, part.open = b.builder.Len(), nil
	}
	if l.idempotent && !b.numbered {
		l.number(b)
	}
	if b.wire != nil {
		l.stats.RetriedBatches++
	}
	b.inFlight, part.boardedOn = true, f
	part.inFlight++
	f.batches = append(f.batches, b)
}
