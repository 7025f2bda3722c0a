package record

import (
	"bytes"
	"io"

	"github.com/pierrec/lz4/v4"
	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/compress/gzip"
	"github.com/segmentio/kafka-go/compress/snappy"
	"github.com/segmentio/kafka-go/compress/zstd"
)

// Compressor compresses batches with one codec. It is not safe for concurrent use.
type Compressor struct {
	codec     kafka.Compression
	newWriter func(io.Writer) io.WriteCloser
	scratch   bytes.Buffer
}

// NewCompressor takes the levels of Java's compression.*.level properties, and 0 for the codec's default.
func NewCompressor(codec kafka.Compression, level int) *Compressor {
	c := &Compressor{codec: codec}
	switch codec {
	case kafka.Gzip:
		c.newWriter = (&gzip.Codec{Level: level}).NewWriter
	case kafka.Snappy:
		c.newWriter = (&snappy.Codec{Compression: snappy.FasterCompression}).NewWriter
	case kafka.Lz4:
		c.newWriter = lz4Writers(level)
	case kafka.Zstd:
		c.newWriter = (&zstd.Codec{Level: level}).NewWriter
	}
	return c
}

// Compress replaces a finished batch's records with their compressed form, in the same memory.
// If that form does not fit there, the batch stays as it is, which every broker accepts.
func (c *Compressor) Compress(batch Batch) Batch {
	if c.newWriter == nil {
		return batch
	}
	c.scratch.Reset()
	writer := c.newWriter(&c.scratch)
	_, err := writer.Write(batch[HeaderSize:])
	if writer.Close() != nil || err != nil || HeaderSize+c.scratch.Len() > cap(batch) {
		return batch
	}
	batch[flagsAt] |= byte(c.codec)
	return append(batch[:HeaderSize], c.scratch.Bytes()...)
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
	_ = writer.Apply(lz4.BlockSizeOption(lz4.Block64Kb), lz4.ChecksumOption(false), lz4.CompressionLevelOption(effort))
	return func(out io.Writer) io.WriteCloser {
		writer.Reset(out)
		return writer
	}
}
