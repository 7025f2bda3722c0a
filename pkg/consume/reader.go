package consume

import (
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/client"
)

const (
	// maxInflatedBatch is a hundred times what a broker accepts compressed, by default.
	maxInflatedBatch = 128 << 20
	// inflatedPerPoll ends a poll early, so that it inflates no more than this and one batch.
	inflatedPerPoll = 1 << 20
)

// reader turns chunks into records. It belongs to the caller's goroutine.
type reader struct {
	// What the last poll returned, and the fetches that only it still uses.
	records []Record
	headers []kafka.Header
	spent   []*fetch
	// A batch may be read over several polls, so they inflate into two buffers in turn.
	inflated [2][]byte
	side     int
	inflater record.Decompressor
	ahead    *inflateAhead
	names    record.Names

	// Of the chunk being read.
	chunk   int          // its index in the oldest fetch
	batch   record.Batch // nil between batches
	cursor  record.Cursor
	aborted map[int64]bool // producers whose open transaction is one that was aborted
}

func newReader() reader {
	return reader{
		inflater: record.Decompressor{Limit: maxInflatedBatch},
		ahead:    &inflateAhead{slots: inflateSlots(), ratio: 1},
		names:    record.Names{},
		aborted:  map[int64]bool{},
	}
}

// reset ends the life of the last poll's records.
func (r *reader) reset() {
	for _, f := range r.spent {
		f.release()
	}
	r.records = r.records[:0]
	r.headers = r.headers[:0]
	r.spent = r.spent[:0]
	r.ahead.reset()
	if len(r.inflated[r.side]) > 0 {
		r.side ^= 1
		r.inflated[r.side] = r.inflated[r.side][:0]
	}
}

func (r *reader) full(limit int) bool {
	return len(r.records) >= limit || r.batch == nil && len(r.inflated[r.side])+r.ahead.taken >= inflatedPerPoll
}

func (r *reader) leaveChunk() {
	r.batch = nil
	r.chunk++
	clear(r.aborted)
}

func (r *reader) leaveFetch(f *fetch) {
	r.spent = append(r.spent, f)
	r.chunk = 0
}

// read appends the chunk's records from at to below end, moves at past them, and reports whether it is used up.
// Markers, aborted records and gaps move at too.
func (r *reader) read(c *chunk, at *client.Offset, end int64, limit int, checkCRCs bool) (done bool, err error) {
	for at.Offset < end {
		if r.batch == nil {
			if r.full(limit) && len(c.batches) > 0 {
				return false, nil
			}
			if err := r.openBatch(c, at.Offset, checkCRCs); err != nil {
				return true, err
			}
			if r.batch == nil {
				at.Offset = max(at.Offset, c.skipTo)
				return true, c.err
			}
		}
		if err := r.readBatch(c.TopicPartition, at, end, limit); err != nil {
			return true, unreadable(err)
		}
		if r.cursor.More() {
			return at.Offset >= end, nil
		}
		if next := min(r.batch.NextOffset(), end); next > at.Offset {
			at.Offset = next
			at.LeaderEpoch = r.batch.LeaderEpoch()
		}
		r.batch = nil
	}
	return true, nil
}

// openBatch leaves r.batch nil if the chunk has no more. A batch with nothing to hand out gets an empty cursor.
func (r *reader) openBatch(c *chunk, from int64, checkCRCs bool) error {
	batch, rest, err := record.Cut(c.batches)
	c.batches = rest
	if batch != nil && checkCRCs {
		err = batch.Verify()
	}
	if batch == nil || err != nil {
		return unreadable(err)
	}

	r.cursor = record.Cursor{}
	plain := r.ahead.take(c, batch)
	hidden := r.followTransactions(c, batch)
	if !hidden && !batch.Empty() && batch.NextOffset() > from {
		if plain == nil {
			plain, err = r.inflate(batch)
		}
		if err != nil {
			return unreadable(err)
		}
		r.cursor = batch.Records(plain)
		r.cursor.Names = r.names
	}
	r.batch = batch
	return nil
}

func (r *reader) inflate(batch record.Batch) (plain []byte, err error) {
	if batch.Codec() == 0 {
		return batch[record.HeaderSize:], nil
	}
	buffer := &r.inflated[r.side]
	grown, err := r.inflater.Decompress(*buffer, batch)
	if err != nil {
		return nil, err
	}
	plain = grown[len(*buffer):]
	*buffer = grown
	return plain, nil
}

// followTransactions reports whether the batch is a marker or was aborted. Without read_committed the broker lists
// no transaction as aborted.
func (r *reader) followTransactions(c *chunk, batch record.Batch) (hidden bool) {
	for len(c.aborted) > 0 && c.aborted[0].FirstOffset < batch.NextOffset() {
		r.aborted[c.aborted[0].ProducerID] = true
		c.aborted = c.aborted[1:]
	}
	if batch.Control() {
		delete(r.aborted, batch.ProducerID())
		return true
	}
	return batch.Transactional() && r.aborted[batch.ProducerID()]
}

// readBatch is the path of every record.
func (r *reader) readBatch(tp client.TopicPartition, at *client.Offset, end int64, limit int) error {
	epoch, logAppendTime := r.batch.LeaderEpoch(), r.batch.LogAppendTime()
	var raw record.Record
	var timestamp time.Time
	for millis := int64(-1); r.cursor.More() && len(r.records) < limit; {
		raw.Headers = r.headers
		if err := r.cursor.Next(&raw); err != nil {
			return err
		}
		if raw.Offset < at.Offset {
			continue
		}
		if raw.Offset >= end {
			at.Offset = end
			return nil
		}
		if raw.Timestamp != millis {
			millis = raw.Timestamp
			timestamp = time.Time{}
			if millis >= 0 {
				timestamp = time.UnixMilli(millis)
			}
		}

		out := r.next()
		out.TopicPartition = tp
		out.Offset = raw.Offset
		out.LeaderEpoch = epoch
		out.LogAppendTime = logAppendTime
		out.Timestamp = timestamp
		out.Key = raw.Key
		out.Value = raw.Value
		out.Headers = nil
		if first, last := len(r.headers), len(raw.Headers); last > first {
			out.Headers = raw.Headers[first:last:last]
			r.headers = raw.Headers
		}
		at.Offset = raw.Offset + 1
		at.LeaderEpoch = epoch
	}
	return nil
}

// next returns a slot that may hold an earlier record, since filling in every field is cheaper than clearing it first.
func (r *reader) next() *Record {
	if len(r.records) == cap(r.records) {
		r.records = append(r.records, Record{})
	} else {
		r.records = r.records[:len(r.records)+1]
	}
	return &r.records[len(r.records)-1]
}

func unreadable(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, record.ErrTooLarge):
		message := fmt.Sprintf("a batch inflates past the limit of %d MiB", maxInflatedBatch>>20)
		return &client.Error{Code: kafka.MessageSizeTooLarge, Message: message}
	case errors.Is(err, record.ErrOldFormat):
		return &client.Error{Code: kafka.UnsupportedForMessageFormat, Message: err.Error()}
	default:
		return &client.Error{Code: kafka.InvalidMessage, Message: err.Error()}
	}
}
