package produce_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// nullKeys returns the errors with which a compacted topic would refuse a batch.
func nullKeys(batch kmsg.RecordBatch) (invalid []kmsg.ProduceResponseTopicPartitionErrorRecord) {
	rest, _ := kgo.DefaultDecompressor().Decompress(batch.Records, kgo.CompressionCodecType(batch.Attributes&7))
	for i := range batch.NumRecords {
		var record kmsg.Record
		_ = record.ReadFrom(rest)
		rest = rest[len(record.AppendTo(nil)):]
		if record.Key == nil {
			invalid = append(invalid,
				kmsg.ProduceResponseTopicPartitionErrorRecord{RelativeOffset: i, ErrorMessage: new("without key")})
		}
	}
	return invalid
}

// refuseNullKeys makes the topic, which must have one partition, behave like a compacted one.
func (r *rig) refuseNullKeys() {
	r.proxy.Inject(kafkatest.Fault{
		Key: kmsg.Produce,
		When: func(request kmsg.Request) bool {
			var batch kmsg.RecordBatch
			_ = batch.ReadFrom(request.(*kmsg.ProduceRequest).Topics[0].Partitions[0].Records)
			return len(nullKeys(batch)) > 0
		},
		Do: answer(func(a *ack, batch kmsg.RecordBatch) {
			a.ErrorCode = int16(kafka.InvalidRecord)
			a.ErrorRecords = nullKeys(batch)
		}),
	})
}

func TestOnlyTheInvalidRecordsFail(t *testing.T) {
	for _, acks := range []produce.Acks{produce.AcksAll, produce.AcksLeader} {
		for _, codec := range []kafka.Compression{0, kafka.Zstd} {
			t.Run(fmt.Sprint("acks=", acks, " ", codec), func(t *testing.T) {
				r := newRig(t, 1, func(c *produce.Config) {
					c.Acks = acks
					c.Compression = codec
					c.BatchSize = 400
					c.Linger = time.Minute
				})
				r.refuseNullKeys()
				for i := range 1000 {
					record := produce.Record{Topic: topic, Key: []byte("k")}
					if i%100 == 0 || i%100 == 51 || i == 999 {
						record.Key = nil
					}
					r.history.Send(r.ctx, r.producer, record)
				}
				r.verify(21, 0)
				r.wantCause(produce.NotWritten, kafka.InvalidRecord)
				for _, result := range r.history.Results(produce.NotWritten) {
					keyless := result.Tag%100 == 0 || result.Tag%100 == 51 || result.Tag == 999
					if !keyless || !strings.Contains(result.Err.Error(), "without key") {
						t.Errorf("record %d: %v", result.Tag, result.Err)
					}
				}
				if stats := r.producer.Stats(); stats.FailedRecords != 21 || stats.AcknowledgedRecords != 979 {
					t.Errorf("%+v", stats)
				}
			})
		}
	}
}

func TestARecordErrorOutsideTheBatchFailsAllOfIt(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) {
		c.BatchSize = 1 << 14
		c.Linger = time.Minute
	})
	r.onProduce(0, 1, answer(func(a *ack, _ kmsg.RecordBatch) {
		a.ErrorCode = int16(kafka.InvalidRecord)
		a.ErrorRecords = []kmsg.ProduceResponseTopicPartitionErrorRecord{{RelativeOffset: 3}}
	}))
	r.send(3)
	r.verify(3, 0)
}
