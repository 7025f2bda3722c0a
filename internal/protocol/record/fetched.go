package record

import (
	"errors"
	"fmt"
)

// ErrOldFormat marks records as Kafka stored them before 0.11.
var ErrOldFormat = errors.New("the records are in the message format of Kafka 0.10 or earlier, which is not supported")

// Cut takes the first batch off fetched bytes. The batch is nil if no whole one is left, since a reply may end
// inside its last.
func Cut(fetched []byte) (first Batch, rest []byte, err error) {
	if len(fetched) <= magicAt {
		return nil, nil, nil
	}
	size := leaderEpochAt + int64(Batch(fetched).int32At(lengthAt))
	switch {
	case fetched[magicAt] < magic:
		return nil, nil, ErrOldFormat
	case fetched[magicAt] > magic || size < HeaderSize:
		return nil, nil, fmt.Errorf("%w: its header is not that of a batch", ErrCorrupt)
	case size > int64(len(fetched)):
		return nil, nil, nil
	}
	return fetched[:size], fetched[size:], nil
}

// Verify checks the checksum.
func (b Batch) Verify() error {
	if uint32(b.int32At(crcAt)) != b.checksum() {
		return fmt.Errorf("%w: its checksum does not match", ErrCorrupt)
	}
	return nil
}

// BaseOffset is that of the first record that the batch had when it was stored.
func (b Batch) BaseOffset() int64 { return b.int64At(baseOffsetAt) }

// Count is the number of records that the batch has now.
func (b Batch) Count() int32 { return b.int32At(countAt) }

// FirstTimestamp is what the records' timestamps are relative to.
func (b Batch) FirstTimestamp() int64 { return b.int64At(firstTimestampAt) }

// MaxTimestamp is that of the newest record.
func (b Batch) MaxTimestamp() int64 { return b.int64At(maxTimestampAt) }

// NextOffset follows the batch, whatever records compaction has taken out of it.
func (b Batch) NextOffset() int64 {
	return b.int64At(baseOffsetAt) + int64(b.int32At(lastOffsetDeltaAt)) + 1
}

// LeaderEpoch is that of the leader that stored the batch.
func (b Batch) LeaderEpoch() int32 { return b.int32At(leaderEpochAt) }

// ProducerID is -1 without idempotence.
func (b Batch) ProducerID() int64 { return b.int64At(producerIDAt) }

// Empty batches are what compaction leaves to remember a producer by.
func (b Batch) Empty() bool { return b.int32At(countAt) <= 0 }

// Gapless reports whether every offset of the batch still has its record. Brokers take no other.
func (b Batch) Gapless() bool { return int64(b.Count()) == b.NextOffset()-b.BaseOffset() }

// Transactional reports whether the batch belongs to a transaction.
func (b Batch) Transactional() bool { return b[flagsAt]&transactionalFlag != 0 }

// Control batches mark the end of a transaction, and hold nothing for consumers.
func (b Batch) Control() bool { return b[flagsAt]&controlFlag != 0 }

// LogAppendTime reports whether the timestamps are the broker's.
func (b Batch) LogAppendTime() bool { return b[flagsAt]&logAppendTimeFlag != 0 }
