package logfile

import (
	"encoding/binary"
	"errors"
	"hash/crc32"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

// Where the fields of a message with magic 0 or 1 begin. Only magic 1 has the timestamp.
const (
	legacyCRCAt        = 12
	legacyAttributesAt = 17
	legacyTimestampAt  = 18
)

func legacyKeyAt(magic int8) int64 { return legacyTimestampAt + 8*int64(magic) }

func (b *Batch) readLegacyHeader(header []byte) {
	const codecMask, logAppendTimeFlag = 0x07, 0x08
	b.LastOffset = int64At(header, 0)
	b.CRC = binary.BigEndian.Uint32(header[legacyCRCAt:])
	b.Codec = kafka.Compression(header[legacyAttributesAt] & codecMask)
	b.MaxTimestamp = None
	if b.Magic == 1 {
		b.MaxTimestamp = int64At(header, legacyTimestampAt)
		b.LogAppendTime = header[legacyAttributesAt]&logAppendTimeFlag != 0
	}
}

// legacyRecords visits a message, or those that a compressed one has as its value.
func (s *Segment) legacyRecords(b *Batch, data []byte, visit func(*Record)) error {
	var r Record
	if _, err := cutMessage(data, b.Magic, &r); err != nil {
		return err
	}
	if b.Codec == 0 {
		visit(&r)
		return nil
	}
	if b.Codec == kafka.Lz4 && b.Magic == 0 {
		return errors.New("kgo does not read the lz4 of Kafka 0.9 and earlier")
	}
	// The codecs are those of record batches, so the value is inflated behind such a header.
	const flagsAt = 22
	wrapped := append(make(record.Batch, record.HeaderSize), r.Value...)
	wrapped[flagsAt] = byte(b.Codec)
	inner, err := s.inflate(wrapped)
	if err != nil {
		return err
	}

	// With magic 1, inner offsets are relative, and the wrapper has that of the last message.
	var base int64
	for rest := inner; len(rest) > 0 && b.Magic == 1 && b.LastOffset != 0; {
		rest, err = cutMessage(rest, b.Magic, &r)
		if err != nil {
			return err
		}
		base = b.LastOffset - r.Offset
	}
	for len(inner) > 0 {
		inner, err = cutMessage(inner, b.Magic, &r)
		if err != nil {
			return err
		}
		r.Offset += base
		if b.LogAppendTime {
			r.Timestamp = b.MaxTimestamp
		}
		visit(&r)
	}
	return nil
}

// cutMessage reads the first message of a message set into r.
func cutMessage(set []byte, magic int8, r *Record) (rest []byte, err error) {
	header := Batch{Magic: magic}
	if int64(len(set)) < header.smallestSize() {
		return nil, record.ErrCorrupt
	}
	size := logOverhead + int64(int32At(set, 8))
	if size < header.smallestSize() || size > int64(len(set)) || int8(set[magicAt]) != magic {
		return nil, record.ErrCorrupt
	}
	header.readLegacyHeader(set)
	r.Offset = header.LastOffset
	r.Timestamp = header.MaxTimestamp
	r.CRC = header.CRC
	r.Valid = r.CRC == crc32.ChecksumIEEE(set[magicAt:size])

	r.Key, rest, err = cutBytes(set[legacyKeyAt(magic):size])
	if err == nil {
		r.Value, _, err = cutBytes(rest)
	}
	return set[size:], err
}

func cutBytes(data []byte) (field, rest []byte, err error) {
	if len(data) < 4 || int(int32At(data, 0)) > len(data)-4 {
		return nil, nil, record.ErrCorrupt
	}
	length := int(int32At(data, 0))
	if length < 0 {
		return nil, data[4:], nil
	}
	return data[4 : 4+length], data[4+length:], nil
}
