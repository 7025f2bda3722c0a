package produce_test

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestKeysLandWhereOtherClientsPutThem(t *testing.T) {
	franz, balancer := kgo.StickyKeyPartitioner(nil).ForTopic(topic), produce.FromBalancer(kafka.Murmur2Balancer{})
	rapid.Check(t, func(t *rapid.T) {
		key := append([]byte{}, rapid.SliceOf(rapid.Byte()).Draw(t, "key")...)
		partitions := rapid.Int32Range(1, 1000).Draw(t, "partitions")
		layout := produce.Topic{Partitions: partitions}
		want := int32(franz.Partition(&kgo.Record{Key: key}, int(partitions)))
		for _, got := range []int32{
			produce.PartitionForKey(key, partitions),
			produce.Classic().Partition(layout, key, nil),
			balancer.Partition(layout, key, nil),
		} {
			if got != want {
				t.Fatalf("partition %d, want %d", got, want)
			}
		}
	})
}

func TestNullKeysAvoidPartitionsWithoutALeader(t *testing.T) {
	layout := produce.Topic{Name: topic, Partitions: 5, Available: []int32{0, 2, 4}}
	deal := func(partitioner produce.Partitioner, records int) (dealt []int32) {
		for range records {
			dealt = append(dealt, partitioner.Partition(layout, nil, nil))
		}
		return dealt
	}
	for _, partitioner := range []produce.Partitioner{produce.Classic(), produce.RoundRobin()} {
		if got := deal(partitioner, 4); !slices.Equal(got, []int32{0, 2, 4, 0}) {
			t.Errorf("dealt %v", got)
		}
	}
	got := slices.Compact(slices.Sorted(slices.Values(deal(produce.Random(), 1000))))
	if !slices.Equal(got, layout.Available) {
		t.Errorf("drew %v", got)
	}
}

func TestKeyRangeKeepsByteOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		short := rapid.SliceOfN(rapid.ByteRange(0, 3), 1, 3)
		boundaries := rapid.SliceOfDistinct(short, func(b []byte) string { return string(b) }).Draw(t, "boundaries")
		slices.SortFunc(boundaries, bytes.Compare)
		partitioner, err := produce.KeyRange(boundaries...)
		if err != nil {
			t.Fatal(err)
		}
		key := short.Draw(t, "key")
		got := int(partitioner.Partition(produce.Topic{}, key, nil))
		if got > 0 && bytes.Compare(key, boundaries[got-1]) < 0 ||
			got < len(boundaries) && bytes.Compare(key, boundaries[got]) >= 0 {
			t.Fatalf("partition %d", got)
		}
	})
	if _, err := produce.KeyRange([]byte("b"), []byte("a")); err == nil {
		t.Error("boundaries out of order were accepted")
	}
}

func TestStickyFillsABatchAtATimeAndUsesEveryPartition(t *testing.T) {
	r := newRig(t, 4, func(c *produce.Config) {
		c.BatchSize = 1000
		c.Linger = time.Minute
	})
	r.send(4000)
	r.verify(0, 0)
	switches, used, results := 0, map[int32]bool{}, r.history.Results(produce.Acknowledged)
	for i, result := range results {
		if used[result.Partition] = true; i > 0 && result.Partition != results[i-1].Partition {
			switches++
		}
	}
	if len(used) != 4 || switches > 200 {
		t.Errorf("%d switches among %d partitions", switches, len(used))
	}
}

type closingPartitioner struct {
	produce.PartitionerFunc
	closes int
}

func (p *closingPartitioner) Close() { p.closes++ }

func TestOwnPartitioner(t *testing.T) {
	own := &closingPartitioner{PartitionerFunc: func(t produce.Topic, key, _ []byte) int32 {
		return t.Partitions - int32(len(key))
	}}
	r := newRig(t, 3, func(c *produce.Config) { c.Partitioner = own })
	result, err := r.producer.SendSync(r.ctx, produce.Record{Topic: topic, Key: []byte("k")})
	if kafkatest.Must(t, err); result.Partition != 2 {
		t.Errorf("%+v", result)
	}
	if result, _ := r.producer.SendSync(r.ctx, produce.Record{Topic: topic}); result.Outcome != produce.NotWritten {
		t.Errorf("an answer out of range gave %+v", result)
	}
	if r.verify(0, 0); own.closes != 1 {
		t.Errorf("closed %d times", own.closes)
	}
}
