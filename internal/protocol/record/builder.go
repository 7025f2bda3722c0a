package record

import (
	"encoding/binary"
	"math"

	"github.com/segmentio/kafka-go"
)

// Content is the part of a record that its place in a batch does not change. A nil Key or Value is null.
type Content struct {
	Key, Value []byte
	Headers    []kafka.Header
}

// Size is the number of bytes that c takes in a record.
func (c *Content) Size() int {
	size := nullableSize(c.Key) + nullableSize(c.Value) + varintSize(int64(len(c.Headers)))
	for _, header := range c.Headers {
		size += varintSize(int64(len(header.Key))) + len(header.Key) + nullableSize(header.Value)
	}
	return size
}

// SizeAlone is the size of a batch whose only record has content of the given size.
func SizeAlone(contentSize int) int { return HeaderSize + new(Builder).Growth(0, contentSize) }

// Builder encodes records straight into a batch. Timestamps are milliseconds since 1970.
type Builder struct {
	buffer         []byte
	count          int32
	nextDelta      int32 // the next record's offset in the batch
	firstTimestamp int64
	maxTimestamp   int64
}

// Reset starts a batch in buffer, which must have room for the header.
func (b *Builder) Reset(buffer []byte) { *b = Builder{buffer: buffer[:HeaderSize]} }

// MoveTo continues the batch in a larger buffer.
func (b *Builder) MoveTo(buffer []byte) { b.buffer = append(buffer[:0], b.buffer...) }

// Len is the size of the batch so far.
func (b *Builder) Len() int { return len(b.buffer) }

// Growth is how much Len grows if a record is appended.
func (b *Builder) Growth(timestamp int64, contentSize int) int {
	body := b.bodySize(timestamp, contentSize)
	return varintSize(int64(body)) + body
}

// Fits reports whether Len stays within limit if a record is appended. For most records it needs no exact size.
func (b *Builder) Fits(timestamp int64, contentSize, limit int) bool {
	const mostOverhead = 1 + 2*binary.MaxVarintLen32 + binary.MaxVarintLen64
	return len(b.buffer)+contentSize+mostOverhead <= limit || len(b.buffer)+b.Growth(timestamp, contentSize) <= limit
}

func (b *Builder) bodySize(timestamp int64, contentSize int) int {
	if b.count == 0 {
		return 3 + contentSize
	}
	return 1 + varintSize(timestamp-b.firstTimestamp) + varintSize(int64(b.nextDelta)) + contentSize
}

// Append adds a record. contentSize must be content.Size(), which the caller has needed already.
func (b *Builder) Append(timestamp int64, content *Content, contentSize int) {
	if b.count == 0 {
		b.firstTimestamp = timestamp
		b.maxTimestamp = timestamp
	}
	out := binary.AppendVarint(b.buffer, int64(b.bodySize(timestamp, contentSize)))
	out = append(out, 0) // a record has no attributes
	out = binary.AppendVarint(out, timestamp-b.firstTimestamp)
	out = binary.AppendVarint(out, int64(b.nextDelta))
	out = appendNullable(out, content.Key)
	out = appendNullable(out, content.Value)
	out = binary.AppendVarint(out, int64(len(content.Headers)))
	for _, header := range content.Headers {
		out = append(binary.AppendVarint(out, int64(len(header.Key))), header.Key...)
		out = appendNullable(out, header.Value)
	}
	b.buffer = out
	b.count++
	b.nextDelta++
	b.maxTimestamp = max(b.maxTimestamp, timestamp)
}

// Skip leaves a gap of that many offsets after the last record, as compaction does. No broker takes such a batch.
func (b *Builder) Skip(offsets int32) { b.nextDelta += offsets }

// Finish writes the header, apart from what [Batch.Stamp] adds.
func (b *Builder) Finish() Batch {
	batch := Batch(b.buffer)
	clear(batch[:HeaderSize])
	binary.BigEndian.PutUint32(batch[leaderEpochAt:], math.MaxUint32)
	batch[magicAt] = magic
	binary.BigEndian.PutUint32(batch[lastOffsetDeltaAt:], uint32(b.nextDelta-1))
	binary.BigEndian.PutUint64(batch[firstTimestampAt:], uint64(b.firstTimestamp))
	binary.BigEndian.PutUint64(batch[maxTimestampAt:], uint64(b.maxTimestamp))
	binary.BigEndian.PutUint32(batch[countAt:], uint32(b.count))
	return batch
}

// varintSize loops, because nearly all have a byte or two, and counting bits is slow on some processors.
func varintSize(v int64) int {
	size := 1
	for zigzag := uint64(v<<1 ^ v>>63); zigzag >= 0x80; zigzag >>= 7 {
		size++
	}
	return size
}

// nullableSize relies on null's -1 and empty's 0 both taking one byte.
func nullableSize(data []byte) int { return varintSize(int64(len(data))) + len(data) }

func appendNullable(out, data []byte) []byte {
	if data == nil {
		return binary.AppendVarint(out, -1)
	}
	return append(binary.AppendVarint(out, int64(len(data))), data...)
}
