package record

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/compress/gzip"
	"github.com/segmentio/kafka-go/compress/snappy"
)

// gzipDefault is the library's lowest level that, like Java's default, also shrinks text without repeats.
const gzipDefault = 7

// Compressor compresses batches with one codec. It is not safe for concurrent use.
type Compressor struct {
	codec   kafka.Compression
	encode  encoder
	scratch bytes.Buffer
}

type encoder func(out *bytes.Buffer, plain []byte) error

// NewCompressor takes the levels of Java's compression.*.level properties, and 0 for the codec's default.
func NewCompressor(codec kafka.Compression, level int) *Compressor {
	c := &Compressor{codec: codec}
	switch codec {
	case kafka.Gzip:
		if level <= 0 {
			level = gzipDefault
		}
		c.encode = streaming((&gzip.Codec{Level: level}).NewWriter)
	case kafka.Snappy:
		c.encode = streaming((&snappy.Codec{Compression: snappy.FasterCompression}).NewWriter)
	case kafka.Lz4:
		c.encode = streaming(lz4Writers(level))
	case kafka.Zstd:
		c.encode = zstdEncoder(level)
	}
	return c
}

// Compress replaces a finished batch's records with their compressed form, in the same memory.
// If that form does not fit there, the batch stays as it is, which every broker accepts.
func (c *Compressor) Compress(batch Batch) Batch {
	c.scratch.Reset()
	if c.encode == nil {
		return batch
	}
	err := c.encode(&c.scratch, batch[HeaderSize:])
	if err != nil || HeaderSize+c.scratch.Len() > cap(batch) {
		return batch
	}
	batch[flagsAt] |= byte(c.codec)
	return append(batch[:HeaderSize], c.scratch.Bytes()...)
}

func streaming(newWriter func(io.Writer) io.WriteCloser) encoder {
	return func(out *bytes.Buffer, plain []byte) error {
		writer := newWriter(out)
		_, err := writer.Write(plain)
		closeErr := writer.Close()
		return errors.Join(err, closeErr)
	}
}

// zstdEncoder stands in for kafka-go's codec, which leaves text without repeats, such as ids, as large as it was.
func zstdEncoder(level int) encoder {
	const javaDefault = 3
	writer, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.EncoderLevelFromZstd(cmp.Or(level, javaDefault))),
		zstd.WithAllLitEntropyCompression(true), zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false),
		zstd.WithWindowSize(1<<20))
	return func(out *bytes.Buffer, plain []byte) error {
		if err == nil {
			out.Write(writer.EncodeAll(plain, out.AvailableBuffer()))
		}
		return err
	}
}

// lz4Writers stands in for kafka-go's codec, whose blocks of 4 MiB make a broker allocate that much for each batch.
func lz4Writers(level int) func(io.Writer) io.WriteCloser {
	const javaDefault = 9 // which in Java selects the fast compressor
	effort := lz4.Fast
	if level != 0 && level != javaDefault {
		effort = lz4.Level1 << (min(level, 9) - 1)
	}
	writer := lz4.NewWriter(nil)
	// The options are constants of the library, which it cannot refuse.
	_ = writer.Apply(lz4.BlockSizeOption(lz4.Block64Kb), lz4.ChecksumOption(false),
		lz4.CompressionLevelOption(effort))
	return func(out io.Writer) io.WriteCloser {
		writer.Reset(out)
		return writer
	}
}
