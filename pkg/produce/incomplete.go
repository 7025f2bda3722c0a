package produce

import "sync"

// incompleteBatches lists every batch whose callbacks have not run, oldest first. That is also the order of their
// deadlines, and what a flush waits on.
type incompleteBatches struct {
	oldest, newest *batch
	lastSerial     uint64
	spare          sync.Pool // of *batch

	completed []*batch // waiting for their callbacks
	final     bool     // no more will be completed

	flushed uint64 // batches up to this serial do not linger
	flushes []flush
}

type flush struct {
	upTo uint64
	done chan struct{}
}

func (l *incompleteBatches) add(b *batch) {
	l.lastSerial++
	b.serial = l.lastSerial
	l.insertAfter(l.newest, b)
}

func (l *incompleteBatches) insertAfter(older, b *batch) {
	b.older = older
	if older == nil {
		l.oldest = b
	} else {
		b.newer = older.newer
		older.newer = b
	}
	if b.newer == nil {
		l.newest = b
	} else {
		b.newer.older = b
	}
}

func (l *incompleteBatches) remove(b *batch) {
	if b.older == nil {
		l.oldest = b.newer
	} else {
		b.older.newer = b.newer
	}
	if b.newer == nil {
		l.newest = b.older
	} else {
		b.newer.older = b.older
	}
	for len(l.flushes) > 0 && (l.oldest == nil || l.oldest.serial > l.flushes[0].upTo) {
		close(l.flushes[0].done)
		l.flushes = l.flushes[1:]
	}
}
