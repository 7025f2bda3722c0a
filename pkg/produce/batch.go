package produce

import (
	"slices"
	"unsafe"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/client"
)

// batch is a run of records for one partition. While it is in flight, its sender uses the bytes without the lock.
// Once it is completed, the goroutine of the callbacks reads the entries and the outcome without it.
type batch struct {
	partition *partition
	entries   []entry
	// rejected has the errors of the entries that the broker found invalid. Their records have left the buffer.
	rejected   map[int]error
	hasNullKey bool
	// encoded is the number of records of a batch from SendBatch, which has one entry for all and no builder.
	encoded int

	buffer  []byte
	builder record.Builder
	limit   int          // on builder.Len()
	wire    record.Batch // nil until it is first sent

	lingerUntil, deadline instant

	topicID     client.TopicID // as of the last drain
	leaderEpoch int32          // as of the last drain
	origin      record.Origin
	hasSequence bool // origin is set, and stays so while the batch may have been stored
	inFlight    bool
	sent        bool
	failures    int
	inDoubt     bool // some attempt may have stored it

	completed     bool
	err           error // why it failed or, until it is completed, why its last attempt did
	offset        int64
	logAppendTime int64
	reported      bool // its callbacks have run

	serial       uint64
	older, newer *batch // among the incomplete batches
}

// recordCount is the number of records on the wire.
func (b *batch) recordCount() int { return max(b.encoded, len(b.entries)-len(b.rejected)) }

// size is the most that the batch takes on the wire.
func (b *batch) size() int { return max(b.builder.Len(), len(b.wire)) }

// rejection spares the usual batch a map look-up for each record.
func (b *batch) rejection(entry int) error {
	if len(b.rejected) == 0 {
		return nil
	}
	return b.rejected[entry]
}

func (b *batch) outcome() Outcome {
	switch {
	case b.err == nil:
		return Acknowledged
	case b.inDoubt:
		return Unknown
	default:
		return NotWritten
	}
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
	b := p.incomplete.spare.Get().(*batch)
	*b = batch{partition: part, entries: b.entries[:0], buffer: buffer, origin: record.Anonymous()}
	b.builder.Reset(buffer)
	return b
}

// recycle frees a batch's memory once its callbacks have run and no request holds it.
func (p *Producer) recycle(b *batch) {
	if !b.reported || b.inFlight {
		return
	}
	p.memory.give(b.buffer)
	p.memory.used -= len(b.entries) * entrySize
	p.memory.wakeNext()
	clear(b.entries)
	*b = batch{entries: b.entries}
	p.incomplete.spare.Put(b)
}

// batchQueue is first in, first out, and reuses its memory.
type batchQueue struct {
	items []*batch
	head  int
}

func (q *batchQueue) all() []*batch  { return q.items[q.head:] }
func (q *batchQueue) oldest() *batch { return q.items[q.head] }
func (q *batchQueue) len() int       { return len(q.items) - q.head }

func (q *batchQueue) push(b *batch) {
	if len(q.items) == cap(q.items) && q.head >= q.len() {
		q.items = slices.Delete(q.items, 0, q.head)
		q.head = 0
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
