// Package record writes and reads Kafka's record batches (magic 2), in place.
package record

import (
	"encoding/binary"
	"hash/crc32"
	"math"

	"github.com/segmentio/kafka-go"
)

// Where each field of a batch's header begins.
const (
	baseOffsetAt      = 0
	lengthAt          = 8
	leaderEpochAt     = 12
	magicAt           = 16
	crcAt             = 17
	attributesAt      = 21
	lastOffsetDeltaAt = 23
	firstTimestampAt  = 27
	maxTimestampAt    = 35
	producerIDAt      = 43
	producerEpochAt   = 51
	sequenceAt        = 53
	countAt           = 57

	// HeaderSize is the size of a batch without records.
	HeaderSize = 61
)

const magic = 2

// The bits of the low byte of a batch's attributes.
const (
	flagsAt           = attributesAt + 1
	codecMask         = 0x07
	logAppendTimeFlag = 0x08
	transactionalFlag = 0x10
	controlFlag       = 0x20
)

// Batch is the bytes of one whole batch.
type Batch []byte

// Origin is what lets a broker recognise a batch that it has stored before.
type Origin struct {
	ProducerID    int64
	Epoch         int16
	Sequence      int32
	Transactional bool
}

// Anonymous is the Origin of a producer without idempotence.
func Anonymous() Origin { return Origin{ProducerID: -1, Epoch: -1, Sequence: -1} }

// Stamp writes the origin, the length and the checksum, which makes b ready to send.
func (b Batch) Stamp(origin Origin) {
	if origin.Transactional {
		b[flagsAt] |= transactionalFlag
	}
	binary.BigEndian.PutUint32(b[lengthAt:], uint32(len(b)-leaderEpochAt))
	binary.BigEndian.PutUint64(b[producerIDAt:], uint64(origin.ProducerID))
	binary.BigEndian.PutUint16(b[producerEpochAt:], uint16(origin.Epoch))
	binary.BigEndian.PutUint32(b[sequenceAt:], uint32(origin.Sequence))
	binary.BigEndian.PutUint32(b[crcAt:], b.checksum())
}

// SetBaseOffset gives the first record its offset. The checksum does not cover it.
func (b Batch) SetBaseOffset(offset int64) {
	binary.BigEndian.PutUint64(b[baseOffsetAt:], uint64(offset))
}

// Detach clears what a broker and an earlier producer have written in a batch of CreateTime, so that it can be stamped
// and sent anew. The records stay as they are.
func (b Batch) Detach() {
	b.SetBaseOffset(0)
	binary.BigEndian.PutUint32(b[leaderEpochAt:], math.MaxUint32)
	b[flagsAt] &= codecMask
}

func (b Batch) checksum() uint32 {
	return crc32.Checksum(b[attributesAt:], crc32.MakeTable(crc32.Castagnoli))
}

// Codec is how the records are compressed.
func (b Batch) Codec() kafka.Compression { return kafka.Compression(b[flagsAt] & codecMask) }

func (b Batch) int32At(at int) int32 { return int32(binary.BigEndian.Uint32(b[at:])) }
func (b Batch) int64At(at int) int64 { return int64(binary.BigEndian.Uint64(b[at:])) }
