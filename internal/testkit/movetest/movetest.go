// Package movetest makes topics that are awkward to copy, and judges copies with a client that shares no code with kgo.
package movetest

import (
	"fmt"
	"hash/crc64"
	"maps"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
)

// Topic is a topic of some cluster.
type Topic struct {
	Addresses  []string
	Name       string
	Partitions int32
}

// Fill commits that many records, in transactions of seeded sizes up to most, with every codec, and with aborted
// transactions between them. Some have null or empty parts, headers, or a key that an earlier one had.
func (topic Topic) Fill(t testing.TB, seed uint64, records, most int) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	var writers []*kgo.Client
	for i, codec := range []kgo.CompressionCodec{
		kgo.NoCompression(), kgo.GzipCompression(), kgo.SnappyCompression(), kgo.Lz4Compression(), kgo.ZstdCompression(),
	} {
		writer := kafkatest.Peer(t, topic.Addresses, kgo.TransactionalID(fmt.Sprint("fill-", topic.Name, i)),
			kgo.ProducerBatchCompression(codec), kgo.RecordPartitioner(kgo.ManualPartitioner()),
			kgo.ProducerLinger(10*time.Millisecond), kgo.ProducerBatchMaxBytes(256<<10), kgo.MaxBufferedRecords(100_000))
		defer writer.Close()
		writers = append(writers, writer)
	}
	for written := 0; written < records; {
		writer := writers[random.IntN(len(writers))]
		count := min(1+random.IntN(most)>>(random.IntN(2)*6), records-written)
		commit := random.IntN(5) > 0
		var failed atomic.Int64
		kafkatest.Must(t, writer.BeginTransaction())
		for i := range count {
			writer.Produce(t.Context(), topic.record(random, written+i), func(_ *kgo.Record, err error) {
				if err != nil {
					failed.Add(1)
				}
			})
		}
		kafkatest.Must(t, writer.Flush(t.Context()))
		kafkatest.Must(t, writer.EndTransaction(t.Context(), kgo.TransactionEndTry(commit)))
		if failed.Load() > 0 {
			t.Fatalf("%d records could not be written to %s", failed.Load(), topic.Name)
		}
		if commit {
			written += count
		}
	}
	topic.AwaitStable(t)
}

func (topic Topic) record(random *rand.Rand, serial int) *kgo.Record {
	r := &kgo.Record{
		Topic: topic.Name, Partition: random.Int32N(topic.Partitions),
		Key: fmt.Append(nil, "key-", serial), Value: fmt.Appendf(nil, `{"n":%d,"r":"%x"}`, serial, random.Uint64()),
		Timestamp: time.Now().Add(-time.Duration(random.IntN(60_000)) * time.Millisecond),
	}
	switch random.IntN(20) {
	case 0:
		r.Value = nil
	case 1:
		r.Value = []byte{}
	case 2, 3:
		r.Key = fmt.Append(nil, "hot-", random.IntN(10))
	case 4:
		r.Headers = []kgo.RecordHeader{{Key: "null"}, {Key: "empty", Value: []byte{}}, {Key: "null", Value: []byte{0xff}}}
	}
	return r
}

// Ends returns the partitions' ends, or with committed, where their first open transactions begin.
func (topic Topic) Ends(t testing.TB, committed bool) map[int32]int64 {
	t.Helper()
	request := kmsg.NewPtrListOffsetsRequest()
	if committed {
		request.IsolationLevel = 1
	}
	request.Topics = []kmsg.ListOffsetsRequestTopic{{Topic: topic.Name}}
	for partition := range topic.Partitions {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions,
			kmsg.ListOffsetsRequestTopicPartition{Partition: partition, Timestamp: -1, CurrentLeaderEpoch: -1})
	}
	peer := kafkatest.Peer(t, topic.Addresses)
	defer peer.Close()
	ends := map[int32]int64{}
	kafkatest.Eventually(t, "every partition tells its end", func() bool {
		response, err := request.RequestWith(t.Context(), peer)
		for i := 0; err == nil && i < len(response.Topics); i++ {
			for _, p := range response.Topics[i].Partitions {
				if p.ErrorCode == 0 {
					ends[p.Partition] = p.Offset
				}
			}
		}
		return len(ends) == int(topic.Partitions)
	})
	return ends
}

// AwaitStable waits for the markers of transactions that have ended.
func (topic Topic) AwaitStable(t testing.TB) {
	t.Helper()
	kafkatest.Eventually(t, "no transaction is open", func() bool {
		return maps.Equal(topic.Ends(t, true), topic.Ends(t, false))
	})
}

// Commit puts a group at the given offsets.
func (topic Topic) Commit(t testing.TB, group string, offsets map[int32]int64) {
	t.Helper()
	peer := kafkatest.Peer(t, topic.Addresses)
	defer peer.Close()
	metadata, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic.Name}}}).
		RequestWith(t.Context(), peer)
	kafkatest.Must(t, err)
	request := kmsg.NewPtrOffsetCommitRequest()
	request.Group = group
	request.Topics = []kmsg.OffsetCommitRequestTopic{{Topic: topic.Name, TopicID: metadata.Topics[0].TopicID}}
	for partition, offset := range offsets {
		request.Topics[0].Partitions = append(request.Topics[0].Partitions,
			kmsg.OffsetCommitRequestTopicPartition{Partition: partition, Offset: offset, LeaderEpoch: -1})
	}
	kafkatest.Eventually(t, "the group has its commits", func() bool {
		_, _ = request.RequestWith(t.Context(), peer)
		return maps.Equal(topic.Commits(t, group), offsets)
	})
}

// Commits returns a group's offsets in the topic.
func (topic Topic) Commits(t testing.TB, group string) map[int32]int64 {
	t.Helper()
	peer := kafkatest.Peer(t, topic.Addresses)
	defer peer.Close()
	request := kmsg.NewPtrOffsetFetchRequest()
	request.Group = group
	response, err := request.RequestWith(t.Context(), peer)
	kafkatest.Must(t, err)
	commits := map[int32]int64{}
	for _, found := range response.Topics {
		for _, p := range found.Partitions {
			if found.Topic == topic.Name && p.Offset >= 0 {
				commits[p.Partition] = p.Offset
			}
		}
	}
	return commits
}

// Scatter puts each group at a seeded offset of each partition, which may be that of a marker, a gap or the end.
func (topic Topic) Scatter(t testing.TB, seed uint64, groups ...string) {
	t.Helper()
	random, ends := rand.New(rand.NewPCG(seed, 1)), topic.Ends(t, true)
	for _, group := range groups {
		offsets := map[int32]int64{}
		for partition := range topic.Partitions {
			offsets[partition] = min(random.Int64N(ends[partition]*9/8+1), ends[partition])
		}
		topic.Commit(t, group, offsets)
	}
}

// Digest sums up a topic's committed records.
type Digest struct {
	Records int64
	// Hashes cover each partition's keys, values, headers and timestamps, in order.
	Hashes map[int32]uint64
	// Read has, for each group and partition, how many records lie before the commit.
	Read map[string]int64
}

// Digest leaves out the records for which keep, if it is set, is false.
func (topic Topic) Digest(t testing.TB, keep func(*kgo.Record) bool, groups ...string) Digest {
	t.Helper()
	topic.AwaitStable(t)
	commits := make([]map[int32]int64, len(groups))
	read := make([]map[int32]int64, len(groups))
	for i, group := range groups {
		commits[i] = topic.Commits(t, group)
		read[i] = map[int32]int64{}
	}
	digest := Digest{Hashes: map[int32]uint64{}, Read: map[string]int64{}}
	table := crc64.MakeTable(crc64.ECMA)
	var text []byte
	for r := range kafkatest.Log(t, topic.Addresses, topic.Name) {
		if keep != nil && !keep(r) {
			continue
		}
		text = appendPart(appendPart(fmt.Append(text[:0], r.Timestamp.UnixMilli()), r.Key), r.Value)
		for _, header := range r.Headers {
			text = appendPart(append(text, header.Key...), header.Value)
		}
		digest.Records++
		digest.Hashes[r.Partition] = crc64.Update(digest.Hashes[r.Partition], table, text)
		for i := range groups {
			if r.Offset < commits[i][r.Partition] {
				read[i][r.Partition]++
			}
		}
	}
	for i, group := range groups {
		for partition := range commits[i] {
			digest.Read[fmt.Sprint(group, "/", partition)] = read[i][partition]
		}
	}
	return digest
}

func appendPart(text, part []byte) []byte {
	if part == nil {
		return append(text, "|null|"...)
	}
	return append(append(append(text, '<'), part...), '>')
}

// MustEqual fails the test unless the copy has the same records, with every group at the same one.
func (want Digest) MustEqual(t testing.TB, got Digest) {
	t.Helper()
	if want.Records == 0 || got.Records != want.Records || !maps.Equal(got.Hashes, want.Hashes) {
		t.Fatalf("the copy has %d records with the hashes %x; the source has %d with %x",
			got.Records, got.Hashes, want.Records, want.Hashes)
	}
	if !maps.Equal(got.Read, want.Read) {
		t.Fatalf("the groups have read %v of the copy, and %v of the source", got.Read, want.Read)
	}
}
