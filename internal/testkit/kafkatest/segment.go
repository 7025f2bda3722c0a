package kafkatest

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"hash/crc32"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

// StoredAt is the timestamp of the records that [StoredBatch] and [LegacyMessage] make.
const StoredAt = 1_700_000_000_000

// StoredBatch returns a batch as a broker's segment has it. flags are the low byte of its attributes, codec included.
func StoredBatch(offset int64, flags byte, contents ...record.Content) []byte {
	const codecMask, flagsAt = 0x07, 22
	var builder record.Builder
	builder.Reset(make([]byte, 0, 1024))
	for _, content := range contents {
		builder.Append(StoredAt, &content, content.Size())
	}
	batch := record.NewCompressor(kafka.Compression(flags&codecMask), 0).Compress(builder.Finish())
	batch[flagsAt] |= flags &^ codecMask
	batch.Stamp(record.Anonymous())
	binary.BigEndian.PutUint64(batch, uint64(offset))
	return bytes.Clone(batch)
}

// LegacyMessage returns a message with magic 0 or 1.
func LegacyMessage(offset int64, magic, flags byte, key, value []byte) []byte {
	body := []byte{magic, flags}
	if magic == 1 {
		body = binary.BigEndian.AppendUint64(body, uint64(StoredAt+offset))
	}
	for _, field := range [][]byte{key, value} {
		length := len(field)
		if field == nil {
			length = -1
		}
		body = append(binary.BigEndian.AppendUint32(body, uint32(length)), field...)
	}
	message := binary.BigEndian.AppendUint64(nil, uint64(offset))
	message = binary.BigEndian.AppendUint32(message, uint32(4+len(body)))
	message = binary.BigEndian.AppendUint32(message, crc32.ChecksumIEEE(body))
	return append(message, body...)
}

// LegacySegment has the offsets 0 to 7 in both older formats, plain and compressed.
func LegacySegment() []byte {
	const gzipped, logAppendTime = 0x01, 0x08
	compressed := func(magic byte, first int64) []byte {
		var out bytes.Buffer
		writer := gzip.NewWriter(&out)
		_, _ = writer.Write(LegacyMessage(first, magic, 0, nil, []byte("first")))
		_, _ = writer.Write(LegacyMessage(first+1, magic, 0, []byte("k"), nil))
		_ = writer.Close()
		return out.Bytes()
	}
	return bytes.Join([][]byte{
		LegacyMessage(0, 0, 0, []byte("k"), []byte("v")),
		LegacyMessage(2, 0, gzipped, nil, compressed(0, 1)),
		LegacyMessage(3, 1, 0, nil, []byte("v")),
		LegacyMessage(5, 1, gzipped, nil, compressed(1, 0)),
		LegacyMessage(7, 1, gzipped|logAppendTime, nil, compressed(1, 0)),
	}, nil)
}
