package record_test

import (
	"bytes"
	"testing"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

func FuzzBatch(f *testing.F) {
	content := record.Content{
		Key: []byte("k"), Value: bytes.Repeat([]byte("value"), 20), Headers: []kafka.Header{{Key: "h"}},
	}
	for codec := range kafka.Zstd + 1 {
		var builder record.Builder
		builder.Reset(make([]byte, 0, 1024))
		builder.Append(1, &content, content.Size())
		builder.Append(2, &content, content.Size())
		batch := record.NewCompressor(codec, 0).Compress(builder.Finish())
		batch.Stamp(record.Anonymous())
		f.Add([]byte(batch))
	}
	f.Fuzz(func(t *testing.T, fetched []byte) {
		batch, _, _ := record.Cut(fetched)
		if batch == nil {
			return
		}
		records, _ := read(batch)
		size := 0
		for _, r := range records {
			size += len(r.Key) + len(r.Value) + len(r.Headers)
		}
		if size > max(len(batch), 1<<20) {
			t.Errorf("%d bytes came out", size)
		}
	})
}
