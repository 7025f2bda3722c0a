package record

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/segmentio/kafka-go"
)

// Decompress appends the plain records of a compressed batch to out. It fails rather than add more than limit bytes.
func (b Batch) Decompress(out []byte, limit int) ([]byte, error) {
	codec, start := b.Codec().Codec(), len(out)
	var err error
	switch {
	case codec == nil:
		err = fmt.Errorf("codec %d is unknown", b.Codec())
	case b.Codec() == kafka.Snappy:
		out, err = appendSnappy(out, b[HeaderSize:], start+limit)
	default:
		reader := codec.NewReader(bytes.NewReader(b[HeaderSize:]))
		buffer := bytes.NewBuffer(out)
		_, err = buffer.ReadFrom(io.LimitReader(reader, int64(limit)+1))
		_ = reader.Close()
		if out = buffer.Bytes(); len(out)-start > limit {
			err = ErrTooLarge
		}
	}
	if err != nil {
		return out[:start], fmt.Errorf("decompressing a batch: %w", err)
	}
	return out, nil
}

// appendSnappy stands in for kafka-go's reader, which allocates whatever length a block claims.
// Java frames its blocks, and librdkafka sends one bare block.
func appendSnappy(out, data []byte, maxLen int) ([]byte, error) {
	const frameMagic, frameHeaderSize = "\x82SNAPPY\x00", 16
	if len(data) < frameHeaderSize || !bytes.HasPrefix(data, []byte(frameMagic)) {
		return appendSnappyBlock(out, data, maxLen)
	}
	var err error
	for data = data[frameHeaderSize:]; len(data) > 0 && err == nil; {
		if len(data) < 4 || int64(binary.BigEndian.Uint32(data)) > int64(len(data)-4) {
			return out, ErrCorrupt
		}
		end := 4 + int(binary.BigEndian.Uint32(data))
		out, err = appendSnappyBlock(out, data[4:end], maxLen)
		data = data[end:]
	}
	return out, err
}

func appendSnappyBlock(out, block []byte, maxLen int) ([]byte, error) {
	size, err := s2.DecodedLen(block)
	if err != nil {
		return out, err
	}
	if size > maxLen-len(out) {
		return out, ErrTooLarge
	}
	out = slices.Grow(out, size)
	_, err = s2.Decode(out[len(out):len(out)+size], block)
	return out[:len(out)+size], err
}
