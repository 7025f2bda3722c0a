package produce_test

import (
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestRetriableErrorWithSequenceErrorsBehindIt(t *testing.T) {
	r := newRig(t, 1, nil)
	r.warm()
	r.behind(10, refuse(kafka.NotLeaderForPartition))
	r.flush()
	r.verify(0, 0)
	for _, record := range kafkatest.ReadLog(t, r.cluster.Addresses(), topic) {
		if record.ProducerEpoch != 0 {
			t.Fatalf("offset %d has epoch %d: an echo needs no new one", record.Offset, record.ProducerEpoch)
		}
	}
}

// A broker that knows nothing of a producer takes any sequence, so the second batch must not overtake the first.
func TestFirstBatchRefused(t *testing.T) {
	r := newRig(t, 1, nil)
	kafkatest.Fill(t, r.cluster.Addresses(), topic, 1, 1)
	r.behind(10, refuse(kafka.NotLeaderForPartition))
	r.verify(0, 0)
}

func TestISRBelowMinimum(t *testing.T) {
	afterAppend := editAcks(func(a *ack) { a.ErrorCode = int16(kafka.NotEnoughReplicasAfterAppend) })
	t.Run("recovers", func(t *testing.T) {
		r := newRig(t, 2, nil)
		r.onProduce(3, 4, refuse(kafka.NotEnoughReplicas))
		r.onProduce(5, 4, afterAppend)
		r.send(50)
		r.verify(0, 0)
	})
	t.Run("stays so", func(t *testing.T) {
		r := newRig(t, 1, func(c *produce.Config) { c.Client.Retries = 3 })
		refusals := r.onProduce(0, 4, refuse(kafka.NotEnoughReplicas))
		r.warm()
		refusals.Lift()
		r.onProduce(0, 4, afterAppend)
		r.warm()
		r.send(5)
		r.verify(1, 1)
		r.wantCause(produce.NotWritten, kafka.NotEnoughReplicas)
	})
}

func TestLeaderMoves(t *testing.T) {
	r := newRig(t, 3, nil)
	for round := range int32(12) {
		r.send(30)
		kafkatest.Must(t, r.cluster.Fake.MoveTopicPartition(topic, round%3, 1+round*round%3))
		r.warm()
	}
	r.verify(0, 0)
	if r.producer.Stats().RetriedBatches == 0 {
		t.Error("no batch met an old leader")
	}
}

func TestProducerStateExpired(t *testing.T) {
	for _, code := range []kafka.Error{kafka.UnknownProducerId, kafka.OutOfOrderSequenceNumber} {
		for name, c := range map[string]struct {
			logStart int64
			lost     int
		}{"by retention": {1, 0}, "by loss": {0, 1}} {
			t.Run(code.Title()+" "+name, func(t *testing.T) {
				r := newRig(t, 1, nil)
				r.warm()
				r.behind(10, answer(func(a *ack, _ kmsg.RecordBatch) {
					a.ErrorCode = int16(code)
					a.LogStartOffset = c.logStart
				}))
				r.verify(c.lost, 0)
				r.wantCause(produce.NotWritten, code)
			})
		}
	}
}

func TestPermanentRefusalMidStream(t *testing.T) {
	for _, code := range []kafka.Error{kafka.MessageSizeTooLarge, kafka.InvalidRecord, kafka.TopicAuthorizationFailed} {
		t.Run(code.Title(), func(t *testing.T) {
			r := newRig(t, 1, nil)
			r.warm()
			r.behind(10, refuse(code))
			r.flush()
			r.send(10)
			r.verify(1, 0)
			r.wantCause(produce.NotWritten, code)
		})
	}
}

func TestOversizedBatchesAreSplit(t *testing.T) {
	for _, codec := range []kafka.Compression{0, kafka.Snappy} {
		t.Run(codec.String(), func(t *testing.T) {
			r := newRig(t, 1, func(c *produce.Config) {
				c.BatchSize = 1 << 16
				c.Linger = time.Minute
				c.Compression = codec
			})
			a := kafkatest.Admin(t, r.cluster.Addresses())
			kafkatest.Must(t, a.DeleteTopics(r.ctx, topic).Err())
			small := admin.NewTopic{Name: topic, Configs: map[string]string{"max.message.bytes": "1000"}}
			kafkatest.Must(t, a.CreateTopics(r.ctx, small).Err())
			r.send(700)
			r.sendSized(1, 50_000)
			r.send(700)
			r.verify(1, 0)
			if r.producer.Stats().SplitBatches == 0 {
				t.Error("no batch was split")
			}
		})
	}
}

func TestDuplicateSequenceIsSuccess(t *testing.T) {
	r := newRig(t, 1, nil)
	r.onProduce(1, 1, editAcks(func(a *ack) {
		a.ErrorCode = int16(kafka.DuplicateSequenceNumber)
		a.BaseOffset = -1
	}))
	r.send(3)
	r.verify(0, 0)
	if offset := r.history.Results(produce.Acknowledged)[1].Offset; offset != -1 {
		t.Errorf("the offset is %d, but the broker told none", offset)
	}
}

func TestSequenceWraps(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) {
		c.BatchSize = 1 << 14
		c.Linger = time.Minute
	})
	r.warm()
	r.producer.SetNextSequence(topic, 0, math.MaxInt32-3)
	var mu sync.Mutex
	var sequences []int32
	r.onProduce(0, 3, answer(func(_ *ack, batch kmsg.RecordBatch) {
		mu.Lock()
		defer mu.Unlock()
		sequences = append(sequences, batch.FirstSequence)
	}))
	for range 3 {
		r.send(3)
		r.flush()
	}
	mu.Lock()
	defer mu.Unlock()
	if want := []int32{math.MaxInt32 - 3, math.MaxInt32, 2}; !slices.Equal(sequences, want) {
		t.Errorf("sequences %v, want %v", sequences, want)
	}
}

func TestEpochAtItsMaximum(t *testing.T) {
	r := newRig(t, 1, nil)
	r.proxy.Inject(kafkatest.Fault{Key: kmsg.InitProducerID, Times: 1,
		Do: kafkatest.Edit(func(reply *kmsg.InitProducerIDResponse) { reply.ProducerEpoch = math.MaxInt16 })})
	r.warm()
	r.behind(5, refuse(kafka.InvalidRecord))
	r.verify(1, 0)
	log := kafkatest.ReadLog(t, r.cluster.Addresses(), topic)
	first, last := log[0], log[len(log)-1]
	if first.ProducerEpoch != math.MaxInt16 || last.ProducerID == first.ProducerID || last.ProducerEpoch != 0 {
		t.Errorf("went from producer %d epoch %d to %d epoch %d",
			first.ProducerID, first.ProducerEpoch, last.ProducerID, last.ProducerEpoch)
	}
}
