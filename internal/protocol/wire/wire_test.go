package wire_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"testing"
	"time"

	"github.com/segmentio/kafka-go/protocol"
	"github.com/segmentio/kafka-go/protocol/rawproduce"
	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

func TestProduceIsFramedAsKafkaGoFramesIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ours := &wire.Produce{
			TransactionalID: rapid.StringN(0, 5, -1).Draw(t, "id"),
			Acks:            rapid.Int16Range(-1, 1).Draw(t, "acks"),
			Timeout:         time.Second,
		}
		theirs := &rawproduce.Request{TransactionalID: ours.TransactionalID, Acks: ours.Acks, Timeout: 1000}
		for _, name := range []string{"a", "b", "c"}[:rapid.IntRange(1, 3).Draw(t, "topics")] {
			topic := rawproduce.RequestTopic{Topic: name}
			for partition := range rapid.Int32Range(1, 4).Draw(t, "partitions") {
				records := rapid.SliceOfN(rapid.Byte(), 1, 50).Draw(t, "records")
				ours.Batches = append(ours.Batches,
					wire.ProduceBatch{Topic: name, Partition: partition, Records: records})
				sized := append(binary.BigEndian.AppendUint32(nil, uint32(len(records))), records...)
				topic.Partitions = append(topic.Partitions, rawproduce.RequestPartition{
					Partition: partition, RecordSet: protocol.RawRecordSet{Reader: bytes.NewReader(sized)},
				})
			}
			theirs.Topics = append(theirs.Topics, topic)
		}

		header := wire.Header{Version: rapid.Int16Range(5, 8).Draw(t, "version"), CorrelationID: 9, ClientID: "client"}
		var got wire.Frames
		var want bytes.Buffer
		oursErr := ours.Encode(&got, header)
		theirsErr := protocol.WriteRequest(&want, header.Version, 9, "client", theirs)
		if err := errors.Join(oursErr, theirsErr); err != nil {
			t.Fatal(err)
		}
		if got := bytes.Join(got.Vector(), nil); !bytes.Equal(got, want.Bytes()) {
			t.Fatalf("got  %x\nwant %x", got, want.Bytes())
		}
	})
}
