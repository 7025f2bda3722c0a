package produce

import (
	"cmp"
	"fmt"
	"math"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

// handleRecordErrors fails the records that the broker names as invalid (KIP-467), and leaves the rest of their batch
// in the queue. A broker stores nothing of a batch that has an invalid record.
func (p *Producer) handleRecordErrors(b *batch, ack *wire.ProduceAck) {
	reason := cmp.Or(ack.RecordErrors[0].Message, ack.Message)
	batchErr := fmt.Errorf("its batch has an invalid record: %w", partitionError(b.partition, ack.Code, reason))
	records, err := b.decode()
	// A transaction cannot commit without the invalid records, so there the rest is not worth sending.
	if err != nil || b.inDoubt || p.transactional() || !allWithin(ack.RecordErrors, len(records)) {
		p.fail(b, batchErr)
		return
	}

	sent := b.sentEntries()
	if b.rejected == nil {
		b.rejected = map[int]error{}
	}
	for _, invalid := range ack.RecordErrors {
		b.rejected[sent[invalid.Index]] = partitionError(b.partition, ack.Code, cmp.Or(invalid.Message, ack.Message))
	}
	p.stats.FailedRecords += int64(len(records) - b.recordCount())
	if b.recordCount() == 0 {
		p.fail(b, batchErr)
		return
	}

	b.reset()
	for i := range records {
		if b.rejected[sent[i]] == nil {
			b.appendDecoded(&records[i])
		}
	}
	// The batches behind this one were numbered as if it had all its records, or may have overtaken it.
	b.partition.sequenceGap = true
}

func allWithin(recordErrors []wire.RecordError, records int) bool {
	for _, invalid := range recordErrors {
		if invalid.Index < 0 || int(invalid.Index) >= records {
			return false
		}
	}
	return true
}

// sentEntries returns the index in b.entries of each record on the wire.
func (b *batch) sentEntries() []int {
	sent := make([]int, 0, b.recordCount())
	for i := range b.entries {
		if b.rejected[i] == nil {
			sent = append(sent, i)
		}
	}
	return sent
}

// decode returns the records of a batch that has been sent, in memory of their own.
func (b *batch) decode() ([]record.Record, error) {
	if b.encoded > 0 {
		return nil, errKeptWhole
	}
	var plain []byte
	if b.wire.Codec() == 0 {
		plain = append(plain, b.wire[record.HeaderSize:]...)
	} else {
		var err error
		plain, err = (&record.Decompressor{Limit: math.MaxInt32}).Decompress(nil, b.wire)
		if err != nil {
			return nil, err
		}
	}
	records := make([]record.Record, b.recordCount())
	cursor := b.wire.Records(plain)
	for i := range records {
		if err := cursor.Next(&records[i]); err != nil {
			return nil, err
		}
	}
	return records, nil
}

// reset empties the batch's buffer, and keeps its entries.
func (b *batch) reset() {
	b.builder.Reset(b.buffer)
	b.wire = nil
	b.sent = false
	b.hasNullKey = false
}

func (b *batch) appendDecoded(r *record.Record) {
	b.builder.Append(r.Timestamp, &r.Content, r.Size())
	b.hasNullKey = b.hasNullKey || r.Key == nil
}
