//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

// dumpLog reads a full segment of 1 GB, in the batches that a producer with the default batch.size writes.
func (b *bench) dumpLog(ctx context.Context) error {
	const batchRecords = 16
	segment := b.file("00000000000000000000.log")
	defer func() { _ = os.Remove(segment) }()
	reading := program("Limit: cat", "cat", "").with(segment)
	for _, job := range []struct {
		codec kafka.Compression
		flags string
	}{{0, ""}, {0, "--print-data-log"}, {kafka.Zstd, "--deep-iteration"}} {
		size, err := writeSegment(segment, b.records(1e6/batchRecords), batchRecords, job.codec)
		if err != nil {
			return err
		}
		flags := job.flags + " --files " + segment
		err = b.compare(ctx, comparison{
			title: fmt.Sprintf("Dumping a segment of %d MB with records of 1 KB (%s) %s", size/1e6, job.codec, job.flags),
			contenders: []command{
				program("kgo dump-log", b.Kgo, "dump-log "+flags),
				program("kafka-dump-log.sh", b.JavaTool("dump-log"), flags),
			},
			limit: &reading, warmUps: 1,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// writeSegment repeats one batch at rising offsets, which its checksum does not cover.
func writeSegment(path string, batches, records int, codec kafka.Compression) (size int, err error) {
	var builder record.Builder
	builder.Reset(make([]byte, 0, 1<<15))
	random := rand.New(rand.NewPCG(1, 1))
	for i := range records {
		content := record.Content{Key: fmt.Append(nil, "key-", i), Value: make([]byte, 1000)}
		for i := range content.Value {
			content.Value[i] = byte('A' + random.IntN(26))
		}
		builder.Append(1_700_000_000_000, &content, content.Size())
	}
	batch := record.NewCompressor(codec, 0).Compress(builder.Finish())
	batch.Stamp(record.Anonymous())

	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	for i := range batches {
		binary.BigEndian.PutUint64(batch, uint64(i*records))
		_, _ = out.Write(batch) // Flush has the error.
	}
	flushErr := out.Flush()
	syncErr := file.Sync() // Writing back would otherwise fall into the first runs.
	closeErr := file.Close()
	return batches * len(batch), errors.Join(flushErr, syncErr, closeErr)
}
