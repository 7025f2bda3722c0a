package consume_test

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// batch covers the offsets from base to last, of which compaction has left those given.
func batch(base, last int64, offsets ...int64) []byte {
	b := kmsg.RecordBatch{
		FirstOffset: base, LastOffsetDelta: int32(last - base), NumRecords: int32(len(offsets)),
		Magic: 2, ProducerID: -1, PartitionLeaderEpoch: -1,
	}
	for _, offset := range offsets {
		record := kmsg.Record{OffsetDelta: int32(offset - base), Value: []byte("v")}
		record.Length = int32(len(record.AppendTo(nil)) - 1)
		b.Records = record.AppendTo(b.Records)
	}
	return seal(b)
}

func seal(b kmsg.RecordBatch) []byte {
	raw := b.AppendTo(nil)
	binary.BigEndian.PutUint32(raw[8:], uint32(len(raw)-12))
	binary.BigEndian.PutUint32(raw[17:], crc32.Checksum(raw[21:], crc32.MakeTable(crc32.Castagnoli)))
	return raw
}

// serve answers the next fetch of a single partition with those bytes.
func (r *rig) serve(batches ...[]byte) {
	r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Times: 1, Do: kafkatest.Edit(func(reply *kmsg.FetchResponse) {
		reply.Topics[0].Partitions[0].RecordBatches = slices.Concat(batches...)
	})})
}

func TestAPartialBatchIsFetchedAgainAndAnEarlyOneIsTrimmed(t *testing.T) {
	r := newRig(t, 1, 6)
	r.config.Until = consume.End()
	r.serve(batch(0, 2, 0, 1, 2), batch(3, 5, 3, 4, 5)[:70])
	r.wantAll(r.subscribed(), 0, 1, 2, 3, 4, 5) // The broker's own batch begins at 0.
}

func TestABadChecksumStopsAfterTheGoodBatch(t *testing.T) {
	r := newRig(t, 1, 4)
	bad := batch(2, 3, 2, 3)
	bad[len(bad)-2]++
	r.serve(batch(0, 1, 0, 1), bad)
	c := r.subscribed()
	r.want(c, 0, 1)
	_, err := r.read(c, 1)
	failure, ok := errors.AsType[*consume.PartitionError](err)
	if !ok || failure.Offset != 2 || !errors.Is(err, kafka.InvalidMessage) {
		t.Fatal(err)
	}
	kafkatest.Must(t, c.Resume(part(0)))
	r.want(c, 2, 3)
}

func TestABatchThatInflatesPastTheLimitIsRefused(t *testing.T) {
	r := newRig(t, 1, 1)
	claim := binary.AppendUvarint(nil, 1<<30)
	r.serve(seal(kmsg.RecordBatch{Magic: 2, Attributes: int16(kafka.Snappy), NumRecords: 1, Records: claim}))
	r.wantError(r.subscribed(), kafka.MessageSizeTooLarge)
}

func TestAFetchThatLandsAfterASeekOrRemovalIsDropped(t *testing.T) {
	r := newRig(t, 2, 5)
	for _, c := range []struct {
		change func(*consume.Consumer) error
		want   int64
	}{
		{func(c *consume.Consumer) error { return c.Seek(consume.AtOffset(3), part(0)) }, 3},
		{func(c *consume.Consumer) error {
			return errors.Join(c.Assign(part(1)), c.Seek(consume.AtOffset(4), part(1)))
		}, 4},
	} {
		released := make(chan struct{})
		held := r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Times: 1, When: fetchesFrom(0), Do: func(e *kafkatest.Exchange) {
			e.Await(released)
			e.Pass()
		}})
		consumer := r.consumer()
		kafkatest.Must(t, consumer.Assign(part(0)))
		kafkatest.Eventually(t, "a fetch is held", func() bool { return held.Fired() > 0 })
		kafkatest.Must(t, c.change(consumer))
		close(released)
		r.want(consumer, c.want)
	}
}
