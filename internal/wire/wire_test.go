package wire_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime"
	"testing"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/apiversions"
	"github.com/segmentio/kafka-go/protocol/describeconfigs"
	"github.com/segmentio/kafka-go/protocol/describegroups"
	"github.com/segmentio/kafka-go/protocol/listoffsets"
	"github.com/segmentio/kafka-go/protocol/rawproduce"
	"github.com/twmb/franz-go/pkg/kmsg"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/wire"
)

func TestProduceIsFramedAsKafkaGoFramesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ours := &wire.Produce{TransactionalID: rapid.StringN(0, 5, -1).Draw(t, "id"), Acks: rapid.Int16Range(-1, 1).Draw(t, "acks"), Timeout: time.Second}
		theirs := &rawproduce.Request{TransactionalID: ours.TransactionalID, Acks: ours.Acks, Timeout: 1000}
		for _, name := range []string{"a", "b", "c"}[:rapid.IntRange(1, 3).Draw(t, "topics")] {
			topic := rawproduce.RequestTopic{Topic: name}
			for partition := range rapid.Int32Range(1, 4).Draw(t, "partitions") {
				records := rapid.SliceOfN(rapid.Byte(), 1, 50).Draw(t, "records")
				ours.Batches = append(ours.Batches, wire.ProduceBatch{Topic: name, Partition: partition, Records: records})
				sized := append(binary.BigEndian.AppendUint32(nil, uint32(len(records))), records...)
				topic.Partitions = append(topic.Partitions,
					rawproduce.RequestPartition{Partition: partition, RecordSet: protocol.RawRecordSet{Reader: bytes.NewReader(sized)}})
			}
			theirs.Topics = append(theirs.Topics, topic)
		}

		header := wire.Header{Version: rapid.Int16Range(5, 8).Draw(t, "version"), CorrelationID: 9, ClientID: "client"}
		var got wire.Frames
		var want bytes.Buffer
		if err := errors.Join(ours.Encode(&got, header), protocol.WriteRequest(&want, header.Version, 9, "client", theirs)); err != nil {
			t.Fatal(err)
		}
		if got := bytes.Join(got.Vector(), nil); !bytes.Equal(got, want.Bytes()) {
			t.Fatalf("got  %x\nwant %x", got, want.Bytes())
		}
	})
}

func TestNoReplyAllocatesMoreThanItHolds(t *testing.T) {
	requests := []protocol.Message{
		&apiversions.Request{}, &describeconfigs.Request{}, &describegroups.Request{}, &listoffsets.Request{}, &wire.Produce{},
		wire.Kmsg{Request: &kmsg.MetadataRequest{}}, wire.Kmsg{Request: &kmsg.OffsetFetchRequest{}},
	}
	rapid.Check(t, func(t *rapid.T) {
		request := wire.For(rapid.SampledFrom(requests).Draw(t, "request"))
		version := rapid.Int16Range(request.Versions()).Draw(t, "version")
		reply := rapid.SliceOfN(rapid.SampledFrom([]byte{0, 0, 0, 1, 2, 0x7f, 0xff}), 0, 64).Draw(t, "reply")

		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := request.Decode(reply, version)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 1<<20 {
			t.Fatalf("allocated %d bytes", after.TotalAlloc-before.TotalAlloc)
		}
		if err != nil && !errors.Is(err, wire.ErrMalformed) {
			t.Fatal(err)
		}
	})
}
