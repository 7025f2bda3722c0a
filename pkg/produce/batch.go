package produce

import (
	"slices"
	"unsafe"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

// batch is a run of records for one partition. While it is in flight, its link uses the bytes without the
// lock; once it is settled, the delivery goroutine reads the entries and the outcome without it.
type batch struct {
	partition *partition
	entries   []entry

	buffer  []byte
	builder record.Builder
	limit   int          // on builder.Len()
	wire    record.Batch // nil until it is first sent

	lingerUntil, deadline instant

	origin   record.Origin
	numbered bool // origin is set, and stays so while the batch may have been stored
	inFlight bool
	failures int
	inDoubt  bool // some attempt may have stored it

	settled       bool
	err           error // why it failed or, until it is settled, why its last attempt did
	offset        int64
	logAppendTime int64
	delivered     bool

	serial       uint64
	older, newer *batch // in the ledger
}

// entry is what it takes to report one record's outcome.
type entry struct {
	done               func(Result)
	tag                uint64
	sent               instant
	timestamp          int64
	keySize, valueSize int32
}

const entrySize = int(unsafe.Sizeof(entry{}))

func (p *Producer) newBatch(part *partition, buffer []byte) *batch {
	b := p.ledger.spare.Get().(*batch)
	*b = batch{partition: part, entries: b.entries[:0], buffer: buffer, origin: record.Anonymous()}
	b.builder.Reset(buffer)
	return b
}

// recycle frees a batch's memory once its outcome is delivered and no request holds it.
func (p *Producer) recycle(b *batch) {
	if !b.delivered || b.inFlight {
		return
	}
	p.memory.give(b.buffer)
	p.memory.used -= len(b.entries) * entrySize
	p.memory.wakeNext()
	clear(b.entries)
	*b = batch{entries: b.entries}
	p.ledger.spare.Put(b)
}

// batchQueue is first in, first out, and reuses its memory.
type batchQueue struct {
	items []*batch
	head  int
}

func (q *batchQueue) all() []*batch { return q.items[q.head:] }
func (q *batchQueue) len() int      { return len(q.items) - q.head }

func (q *batchQueue) push(b *batch) {
	if len(q.items) == cap(q.items) && q.head >= q.len() {
		q.items, q.head = slices.Delete(q.items, 0, q.head), 0
	}
	q.items = append(q.items, b)
}

func (q *batchQueue) pop() *batch {
	b := q.items[q.head]
	q.items[q.head] = nil
	q.head++
	return b
}

func (q *batchQueue) replace(b *batch, with ...*batch) {
	at := slices.Index(q.items, b)
	q.items = slices.Replace(q.items, at, at+1, with...)
}
