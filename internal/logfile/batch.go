package logfile

import (
	"encoding/binary"
	"math"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

const (
	// logOverhead is the offset and the length that precede a batch in every format.
	logOverhead = 12
	magicAt     = 16
	// currentMagic is that of record batches. Kafka wrote message sets, with magic 0 and 1, before release 0.11.
	currentMagic = 2

	// None stands for a timestamp, id, epoch or sequence that a batch does not have.
	None = -1
)

// Batch is the header of a record batch, or of a message in an older format, with its place in the segment.
type Batch struct {
	Position, Size int64
	Magic          int8
	Codec          kafka.Compression
	CRC            uint32
	// Valid is true if the checksum matches.
	Valid bool

	LastOffset    int64
	MaxTimestamp  int64
	LogAppendTime bool

	// The older formats have none of these.
	BaseOffset             int64
	Count                  int32
	BaseSequence           int32
	ProducerID             int64
	ProducerEpoch          int16
	LeaderEpoch            int32
	Transactional, Control bool
	// DeleteHorizon is when compaction may remove the batch's tombstones, if HasDeleteHorizon.
	DeleteHorizon    int64
	HasDeleteHorizon bool
}

// IsLegacy is true for a message in the format of Kafka 0.10 or earlier.
func (b *Batch) IsLegacy() bool { return b.Magic == 0 || b.Magic == 1 }

// End is the position that follows the batch.
func (b *Batch) End() int64 { return b.Position + b.Size }

// Sequence is that of the record at an offset. Sequences start again at 0 after the largest int32.
func (b *Batch) Sequence(offset int64) int32 {
	if b.BaseSequence == None {
		return None
	}
	return (b.BaseSequence + int32(offset-b.BaseOffset)) & math.MaxInt32
}

// TimestampType is Kafka's name for who set the timestamps.
func (b *Batch) TimestampType() string {
	switch {
	case b.Magic == 0:
		return "NoTimestampType"
	case b.LogAppendTime:
		return "LogAppendTime"
	default:
		return "CreateTime"
	}
}

// CodecName is the value of compression.type that writes such a batch.
func (b *Batch) CodecName() string {
	names := [...]string{"none", "gzip", "snappy", "lz4", "zstd"}
	if int(b.Codec) >= len(names) {
		return "unknown"
	}
	return names[b.Codec]
}

// readHeader takes the [record.HeaderSize] bytes that begin a record batch.
func (b *Batch) readHeader(header record.Batch) {
	const crcAt, flagsAt, producerEpochAt, sequenceAt, deleteHorizonFlag = 17, 22, 51, 53, 0x40
	b.Codec = header.Codec()
	b.CRC = binary.BigEndian.Uint32(header[crcAt:])
	b.LastOffset = header.NextOffset() - 1
	b.MaxTimestamp = header.MaxTimestamp()
	b.LogAppendTime = header.LogAppendTime()
	b.BaseOffset = header.BaseOffset()
	b.Count = header.Count()
	b.BaseSequence = int32At(header, sequenceAt)
	b.ProducerID = header.ProducerID()
	b.ProducerEpoch = int16At(header, producerEpochAt)
	b.LeaderEpoch = header.LeaderEpoch()
	b.Transactional = header.Transactional()
	b.Control = header.Control()
	b.DeleteHorizon = header.FirstTimestamp()
	b.HasDeleteHorizon = header[flagsAt]&deleteHorizonFlag != 0
}

func int16At(data []byte, at int) int16 { return int16(binary.BigEndian.Uint16(data[at:])) }
func int32At(data []byte, at int) int32 { return int32(binary.BigEndian.Uint32(data[at:])) }
func int64At(data []byte, at int) int64 { return int64(binary.BigEndian.Uint64(data[at:])) }
