package consume_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// valueAt differs for every place, and compresses a few times.
func valueAt(partition int32, offset int64) []byte {
	random := rand.New(rand.NewPCG(uint64(partition), uint64(offset)))
	var value []byte
	for range 1 + random.IntN(20) {
		value = append(value, bytes.Repeat(binary.BigEndian.AppendUint64(nil, random.Uint64()), 4)...)
	}
	return value
}

// Batches are inflated ahead on other cores. Whatever the caller does, it gets each record whole and in order.
func TestCompressedRecordsKeepTheirOrderThroughSeeks(t *testing.T) {
	const partitions, each = 4, 3000
	r := newRig(t, partitions, 0)
	codecs := allCodecs()
	for i, codec := range codecs {
		var records []*kgo.Record
		for id := range int32(partitions) {
			for offset := int64(i * each / len(codecs)); offset < int64((i+1)*each/len(codecs)); offset++ {
				records = append(records, &kgo.Record{Topic: "t", Partition: id, Value: valueAt(id, offset)})
			}
		}
		peer := kafkatest.Peer(t, r.brokers, kgo.ProducerBatchCompression(codec), kgo.ProducerBatchMaxBytes(20_000),
			kgo.RecordPartitioner(kgo.ManualPartitioner()))
		kafkatest.Must(t, peer.ProduceSync(t.Context(), records...).FirstErr())
	}
	r.config.Client = kafkatest.Config(r.brokers)
	r.config.Until = consume.End()

	rapid.Check(t, func(rt *rapid.T) {
		r.config.PartitionFetchBytes = rapid.IntRange(10_000, 1<<20).Draw(rt, "fetch size")
		r.config.MaxPollRecords = rapid.IntRange(20, 5000).Draw(rt, "poll size")
		seeks := rapid.SliceOfN(rapid.Int64Range(0, partitions*each-1), 0, 4).Draw(rt, "seeks")
		c := r.subscribed()
		defer func() { _ = c.Close(t.Context()) }()
		next := make([]int64, partitions)
		for range 10 { // Later polls add little.
			records, err := c.Poll(t.Context())
			if errors.Is(err, io.EOF) {
				return
			}
			kafkatest.Must(t, err)
			runtime.Gosched() // A job must not write into what has been handed out.
			for _, got := range records {
				if got.Offset != next[got.Partition] || !bytes.Equal(got.Value, valueAt(got.Partition, got.Offset)) {
					rt.Fatalf("got %v at %d, want offset %d", got.TopicPartition, got.Offset, next[got.Partition])
				}
				next[got.Partition]++
			}
			if len(records) > 0 && len(seeks) > 0 {
				id, offset := int32(seeks[0]/each), seeks[0]%each
				kafkatest.Must(t, c.Seek(consume.AtOffset(offset), part(id)))
				next[id] = offset
				seeks = seeks[1:]
			}
		}
	})
}

func TestMemoryDoesNotGrowWithHowWellRecordsCompress(t *testing.T) {
	const batches, size = 400, 900_000
	r := newRig(t, 1, 0)
	peer := kafkatest.Peer(t, r.brokers, kgo.ProducerBatchCompression(kgo.ZstdCompression()))
	value := make([]byte, size)
	for range batches {
		kafkatest.Must(t, peer.ProduceSync(t.Context(), &kgo.Record{Topic: "t", Value: value}).FirstErr())
	}
	peer.Close()
	heap := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	before := heap()
	c := r.subscribed()
	for read := 0; read < batches; {
		records, err := c.Poll(t.Context())
		kafkatest.Must(t, err)
		read += len(records)
	}
	if after := heap(); after > before+batches*size/3 {
		t.Errorf("the heap has grown from %d to %d bytes", before, after)
	}
}
