package record

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/segmentio/kafka-go"
)

// Decompressor fails rather than inflate a batch past Limit bytes. It is not safe for concurrent use.
type Decompressor struct {
	Limit int
	zstd  *zstd.Decoder
}

// Decompress appends the plain records of a compressed batch to out.
func (d *Decompressor) Decompress(out []byte, b Batch) ([]byte, error) {
	codec, start := b.Codec().Codec(), len(out)
	var err error
	switch {
	case codec == nil:
		err = fmt.Errorf("codec %d is unknown", b.Codec())
	case b.Codec() == kafka.Snappy:
		out, err = appendSnappy(out, b[HeaderSize:], start+d.Limit)
	case b.Codec() == kafka.Zstd:
		out, err = d.appendZstd(out, b[HeaderSize:])
	default:
		reader := codec.NewReader(bytes.NewReader(b[HeaderSize:]))
		buffer := bytes.NewBuffer(out)
		_, err = buffer.ReadFrom(io.LimitReader(reader, int64(d.Limit)+1))
		_ = reader.Close()
		out = buffer.Bytes()
		if len(out)-start > d.Limit {
			err = ErrTooLarge
		}
	}
	if err != nil {
		return nil, fmt.Errorf("decompressing a batch: %w", err)
	}
	return out, nil
}

// appendZstd stands in for kafka-go's reader, which allocates whatever window a frame claims, and copies all twice.
func (d *Decompressor) appendZstd(out, data []byte) (_ []byte, err error) {
	if d.zstd == nil {
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(uint64(d.Limit)))
		if err != nil {
			return nil, err
		}
	}
	// The library grows its output by just what a frame needs, which would copy all earlier batches for each.
	out, err = d.zstd.DecodeAll(data, slices.Grow(out, min(max(len(out), 4*len(data)), 1<<20)))
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
		err = ErrTooLarge
	}
	return out, err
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
