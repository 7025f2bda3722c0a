package record_test

import (
	"bytes"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/protocol/record"
)

func drawRecords(t *rapid.T) []record.Record {
	notNull := rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 300), func(b []byte) []byte { return append([]byte{}, b...) })
	nullable := rapid.OneOf(rapid.Just([]byte(nil)), notNull)
	records := make([]record.Record, rapid.IntRange(1, 200).Draw(t, "records"))
	for i := range records {
		r := &records[i]
		r.Offset = int64(i)
		r.Timestamp = rapid.Int64Range(0, 1<<45).Draw(t, "time")
		r.Key = nullable.Draw(t, "key")
		r.Value = nullable.Draw(t, "value")
		for range rapid.IntRange(0, 2).Draw(t, "headers") {
			r.Headers = append(r.Headers, kafka.Header{Key: rapid.String().Draw(t, "name"), Value: nullable.Draw(t, "header")})
		}
	}
	return records
}

func build(t *rapid.T, records []record.Record, codec kafka.Compression) record.Batch {
	var builder record.Builder
	builder.Reset(make([]byte, 0, 1<<20))
	for _, r := range records {
		want := builder.Len() + builder.Growth(r.Timestamp, r.Size())
		if builder.Append(r.Timestamp, &r.Content, r.Size()); builder.Len() != want {
			t.Fatalf("grew to %d, not to %d as foretold", builder.Len(), want)
		}
	}
	batch := record.NewCompressor(codec, 0).Compress(builder.Finish())
	batch.Stamp(record.Origin{ProducerID: 7, Epoch: 3, Sequence: 11})
	return batch
}

func read(batch record.Batch) (records []record.Record, err error) {
	plain := []byte(batch[record.HeaderSize:])
	if batch.Codec() != 0 {
		if plain, err = (&record.Decompressor{Limit: 1 << 20}).Decompress(nil, batch); err != nil {
			return nil, err
		}
	}
	for cursor := batch.Records(plain); cursor.More(); {
		var r record.Record
		if err := cursor.Next(&r); err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return records, nil
}

func TestBatchesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records := drawRecords(t)
		batch := build(t, records, kafka.Compression(rapid.IntRange(0, 4).Draw(t, "codec")))
		if got, err := read(batch); err != nil || !reflect.DeepEqual(got, records) {
			t.Fatalf("read %v, %v", got, err)
		}

		var peer kmsg.RecordBatch
		if err := peer.ReadFrom(batch); err != nil || peer.ProducerID != 7 || peer.ProducerEpoch != 3 ||
			peer.FirstSequence != 11 ||
			uint32(peer.CRC) != crc32.Checksum(batch[21:], crc32.MakeTable(crc32.Castagnoli)) {
			t.Fatalf("franz-go reads %+v, %v", peer, err)
		}
		theirs, err := kfake.BatchRecords(peer)
		if err != nil || len(theirs) != len(records) {
			t.Fatalf("franz-go reads %d records, %v", len(theirs), err)
		}
		for i, r := range theirs {
			if !bytes.Equal(r.Value, records[i].Value) || peer.FirstTimestamp+r.TimestampDelta64 != records[i].Timestamp {
				t.Fatalf("franz-go reads %+v", r)
			}
		}
	})
}

func TestABatchCutShortIsCorrupt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		batch := build(t, drawRecords(t), 0)
		length := rapid.IntRange(record.HeaderSize, len(batch)-1).Draw(t, "length")
		if _, err := read(batch[:length]); !errors.Is(err, record.ErrCorrupt) {
			t.Fatalf("got %v", err)
		}
	})
}

func TestDecompressStopsAtTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		size := rapid.IntRange(1, 300_000).Draw(t, "size")
		codec := kafka.Compression(rapid.IntRange(1, 4).Draw(t, "codec"))
		batch := build(t, []record.Record{{Content: record.Content{Value: make([]byte, size)}}}, codec)
		if _, err := (&record.Decompressor{Limit: size}).Decompress(nil, batch); !errors.Is(err, record.ErrTooLarge) {
			t.Fatalf("got %v", err)
		}
	})
}

func TestTextWithoutRepeatsStillCompresses(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(1, 0)), record.Content{Value: make([]byte, 16_000)}
	for i := range letters.Value {
		letters.Value[i] = 'A' + byte(random.IntN(26))
	}
	for _, codec := range []kafka.Compression{kafka.Gzip, kafka.Zstd} {
		var builder record.Builder
		builder.Reset(make([]byte, 0, 1<<14))
		builder.Append(0, &letters, letters.Size())
		if size := len(record.NewCompressor(codec, 0).Compress(builder.Finish())); size > 10_500 {
			t.Errorf("%v leaves %d bytes", codec, size)
		}
	}
}
