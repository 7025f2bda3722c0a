package kafkatest

import (
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// Peer returns a franz-go client, which shares no code with kgo's producer or consumer.
func Peer(t testing.TB, addresses []string, options ...kgo.Opt) *kgo.Client {
	t.Helper()
	peer, err := kgo.NewClient(append([]kgo.Opt{kgo.SeedBrokers(addresses...)}, options...)...)
	Must(t, err)
	t.Cleanup(peer.Close)
	return peer
}

// ReadLog returns all of [Log].
func ReadLog(t testing.TB, addresses []string, topic string) []*kgo.Record {
	t.Helper()
	return slices.Collect(Log(t, addresses, topic))
}

// Log yields the committed records of a topic, in order within each partition. No transaction may be open.
func Log(t testing.TB, addresses []string, topic string) iter.Seq[*kgo.Record] {
	return func(yield func(*kgo.Record) bool) {
		peer := Peer(t, addresses,
			kgo.ConsumeTopics(topic), kgo.FetchIsolationLevel(kgo.ReadCommitted()), kgo.KeepControlRecords())
		defer peer.Close()
		for ends := endOffsets(t, peer, topic); len(ends) > 0; {
			fetches := peer.PollFetches(Context(t))
			Must(t, fetches.Err())
			for record := range fetches.RecordsAll() {
				if !record.Attrs.IsControl() && !yield(record) {
					return
				}
				if record.Offset+1 >= ends[record.Partition] {
					delete(ends, record.Partition)
				}
			}
		}
	}
}

// endOffsets leaves out the partitions that were never written.
func endOffsets(t testing.TB, peer *kgo.Client, topic string) map[int32]int64 {
	t.Helper()
	ctx := Context(t)
	query := kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}
	metadata, err := query.RequestWith(ctx, peer)
	Must(t, err)
	wanted := kmsg.ListOffsetsRequestTopic{Topic: topic}
	for _, p := range metadata.Topics[0].Partitions {
		wanted.Partitions = append(wanted.Partitions,
			kmsg.ListOffsetsRequestTopicPartition{Partition: p.Partition, CurrentLeaderEpoch: -1, Timestamp: -1})
	}
	request := kmsg.NewPtrListOffsetsRequest()
	request.Topics = append(request.Topics, wanted)
	listed, err := request.RequestWith(ctx, peer)
	Must(t, err)

	ends := map[int32]int64{}
	for _, topic := range listed.Topics {
		for _, p := range topic.Partitions {
			Must(t, kerr.ErrorForCode(p.ErrorCode))
			if p.Offset > 0 {
				ends[p.Partition] = p.Offset
			}
		}
	}
	return ends
}

// Record is a record for a Peer to produce.
func Record(topic, value string) *kgo.Record { return &kgo.Record{Topic: topic, Value: []byte(value)} }

// Fill has a peer add that many numbered records to each of a topic's first partitions.
func Fill(t testing.TB, addresses []string, topic string, partitions int32, each int, options ...kgo.Opt) {
	t.Helper()
	peer := Peer(t, addresses, append([]kgo.Opt{
		kgo.RecordPartitioner(kgo.ManualPartitioner()), kgo.ProducerBatchCompression(kgo.NoCompression()),
		kgo.MetadataMinAge(10 * time.Millisecond),
	}, options...)...)
	defer peer.Close()
	var records []*kgo.Record
	for partition := range partitions {
		for i := range each {
			records = append(records, &kgo.Record{Topic: topic, Partition: partition, Value: fmt.Append(nil, i)})
		}
	}
	Must(t, peer.ProduceSync(Context(t), records...).FirstErr())
}
