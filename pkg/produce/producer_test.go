package produce_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestRecordsArriveWhole(t *testing.T) {
	for codec := range kafka.Zstd + 1 {
		t.Run(codec.String(), func(t *testing.T) {
			r := newRig(t, 2, func(c *produce.Config) {
				c.Compression = codec
				c.BatchSize = 1 << 20
				c.Linger = time.Minute
			})
			at := time.UnixMilli(1_700_000_000_123)
			sent := []produce.Record{
				{Key: nil, Value: []byte{}},
				{Key: []byte{}, Value: nil, Headers: []kafka.Header{{Key: "h"}, {Key: "h", Value: []byte{0, 255}}}},
				{Key: []byte("k"), Value: []byte(strings.Repeat("long", 50_000))},
			}
			for i := range sent {
				sent[i].Topic = topic
				sent[i].Partition = new(int32(1))
				sent[i].Timestamp = at.Add(-time.Duration(i) * time.Hour)
				kafkatest.Must(t, r.producer.Send(r.ctx, sent[i], nil))
			}
			r.flush()

			var got []produce.Record
			for _, stored := range kafkatest.ReadLog(t, r.cluster.Addresses(), topic) {
				record := produce.Record{
					Topic: topic, Partition: &stored.Partition,
					Key: stored.Key, Value: stored.Value, Timestamp: stored.Timestamp,
				}
				for _, header := range stored.Headers {
					record.Headers = append(record.Headers, kafka.Header(header))
				}
				got = append(got, record)
				if stored.Attrs.CompressionType() != uint8(codec) {
					t.Errorf("stored with codec %d", stored.Attrs.CompressionType())
				}
			}
			if !reflect.DeepEqual(got, sent) {
				t.Errorf("read %.300s", fmt.Sprint(got))
			}
		})
	}
}

func TestAcks(t *testing.T) {
	offsets := map[produce.Acks]int64{produce.AcksAll: 1, produce.AcksLeader: 1, produce.AcksNone: -1}
	for acks, wantOffset := range offsets {
		t.Run(acks.String(), func(t *testing.T) {
			r := newRig(t, 1, func(c *produce.Config) {
				c.Acks = acks
				c.Linger = time.Minute
				c.BatchSize = 1 << 14
			})
			r.warm()
			result, err := r.producer.SendSync(r.ctx, produce.Record{Topic: topic, Key: []byte("key"), Tag: 7})
			if err != nil || result.Outcome != produce.Acknowledged || result.Offset != wantOffset ||
				result.Topic != topic || result.Partition != 0 || result.Tag != 7 || result.KeySize != 3 ||
				time.Since(result.Timestamp).Abs() > time.Minute {
				t.Fatalf("%+v", result)
			}
			kafkatest.Eventually(t, "both are stored", func() bool {
				return r.cluster.Fake.PartitionInfo(topic, 0).HighWatermark == 2
			})
			id := kafkatest.ReadLog(t, r.cluster.Addresses(), topic)[0].ProducerID
			if (id >= 0) != (acks == produce.AcksAll) {
				t.Errorf("producer id %d", id)
			}
		})
	}
}

func TestLogAppendTimeIsReported(t *testing.T) {
	r := newRig(t, 1, nil)
	r.onProduce(0, 1, editAcks(func(a *ack) { a.LogAppendTime = 12345 }))
	if result, _ := r.producer.SendSync(r.ctx, produce.Record{Topic: topic}); result.Timestamp.UnixMilli() != 12345 {
		t.Errorf("%+v", result)
	}
}

func TestSendCopiesTheRecord(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) {
		c.Linger = time.Minute
		c.BatchSize = 1 << 14
	})
	value := []byte("before")
	kafkatest.Must(t, r.producer.Send(r.ctx, produce.Record{Topic: topic, Value: value}, nil))
	copy(value, "after!")
	r.flush()
	if got := kafkatest.ReadLog(t, r.cluster.Addresses(), topic)[0].Value; string(got) != "before" {
		t.Errorf("stored %q", got)
	}
}

func TestLingerSendsWithoutAFlush(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) {
		c.Linger = 20 * time.Millisecond
		c.BatchSize = 1 << 14
	})
	r.send(3)
	kafkatest.Eventually(t, "they are acknowledged", func() bool {
		return len(r.history.Results(produce.Acknowledged)) == 3
	})
}

func TestReadyPartitionsShareARequest(t *testing.T) {
	r := newRig(t, 30, func(c *produce.Config) {
		c.Linger = time.Minute
		c.BatchSize = 1 << 14
		c.Partitioner = produce.RoundRobin()
	})
	r.send(300)
	r.verify(0, 0)
	if stats := r.producer.Stats(); stats.Requests != 3 || stats.Batches != 30 {
		t.Errorf("%+v", stats)
	}
}

func TestManyGoroutines(t *testing.T) {
	r := newRig(t, 5, func(c *produce.Config) {
		c.BatchSize = 1000
		c.BufferMemory = 8000
	})
	histories := make([]*kafkatest.History, 8)
	var senders sync.WaitGroup
	for i := range histories {
		histories[i] = kafkatest.NewHistory()
		senders.Go(func() {
			for n := range 500 {
				histories[i].Send(r.ctx, r.producer, produce.Record{Topic: topic, Key: fmt.Append(nil, n%17)})
			}
		})
	}
	senders.Wait()
	r.verify(0, 0)
	log := kafkatest.ReadLog(t, r.cluster.Addresses(), topic)
	for _, history := range histories {
		kafkatest.Must(t, history.Check(slices.Values(log)))
	}
	if len(log) != 4000 {
		t.Errorf("%d records", len(log))
	}
}

func TestRefusedSends(t *testing.T) {
	r := newRig(t, 2, func(c *produce.Config) { c.MaxRequestSize = 1000 })
	for want, record := range map[string]produce.Record{
		"max.request.size is 1000":    {Topic: topic, Value: make([]byte, 1000)},
		"has partitions 0 to 1":       {Topic: topic, Partition: new(int32(2))},
		"partition -1 is out of":      {Topic: topic, Partition: new(int32(-1))},
		"must have 1 to 249":          {},
		"the topic name is not legal": {Topic: "a/b"},
		"before 1970":                 {Topic: topic, Timestamp: time.Unix(-5, 0)},
	} {
		err := r.producer.Send(r.ctx, record, func(produce.Result) { t.Error("a refused record had a callback") })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	r.verify(0, 0)
	if err := r.producer.Send(r.ctx, produce.Record{Topic: topic}, nil); !errors.Is(err, produce.ErrClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestFullBufferBlocksUntilMaxBlockOrCancel(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) {
		c.BufferMemory = 4096
		c.MaxBlock = time.Second
	})
	r.warm()
	released := make(chan struct{})
	r.onProduce(0, 1, holdUntil(released, (*kafkatest.Exchange).Pass))
	for len(r.history.Results(produce.NotWritten)) == 0 {
		r.sendSized(1, 400)
	}
	r.wantCause(produce.NotWritten, kafka.RequestTimedOut)

	cancelled, cancel := context.WithCancel(r.ctx)
	cancel()
	err := r.producer.Send(cancelled, produce.Record{Topic: topic, Value: make([]byte, 400)}, nil)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	close(released)
	r.sendSized(50, 400)
	r.verify(1, 0)
}

// The two small records share a batch, although one between them waits for memory long past the linger.
func TestAFullBufferDoesNotCutBatchesShort(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) {
		c.BufferMemory = 8192
		c.BatchSize = 4096
		c.MaxBlock = time.Second
	})
	r.warm()
	released := make(chan struct{})
	held := r.onProduce(0, 1, holdUntil(released, (*kafkatest.Exchange).Pass))
	r.sendSized(1, 1500)
	kafkatest.Eventually(t, "the large batch is on its way", func() bool { return held.Fired() == 1 })
	for _, size := range []int{20, 2500, 20} {
		r.sendSized(1, size)
	}
	close(released)
	r.verify(1, 0)
	if r.producer.Stats().Batches != 3 {
		t.Errorf("%+v", r.producer.Stats())
	}
}

func TestTopicThatNeverAppears(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) { c.MaxBlock = 200 * time.Millisecond })
	r.proxy.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
		for i := range reply.Topics {
			reply.Topics[i].ErrorCode = int16(kafka.UnknownTopicOrPartition)
		}
	})})
	_, err := r.producer.SendSync(r.ctx, produce.Record{Topic: topic})
	if !errors.Is(err, kafka.RequestTimedOut) ||
		!strings.Contains(err.Error(), "Topic t not present in metadata after 200 ms") {
		t.Errorf("got %v", err)
	}
}

func TestFlushReportsFailuresWithoutACallback(t *testing.T) {
	r := newRig(t, 1, nil)
	r.onProduce(0, 1, refuse(kafka.InvalidRecord))
	kafkatest.Must(t, r.producer.Send(r.ctx, produce.Record{Topic: topic}, nil))
	if err := r.producer.Flush(r.ctx); !errors.Is(err, kafka.InvalidRecord) {
		t.Errorf("got %v", err)
	}
	r.flush()
}

func TestCloseCutShortGivesTrueOutcomes(t *testing.T) {
	r := newRig(t, 1, nil)
	r.warm()
	unanswered := r.onProduce(0, 5, func(e *kafkatest.Exchange) { e.Forward() })
	r.send(12)
	kafkatest.Eventually(t, "five are in flight", func() bool { return unanswered.Fired() == 5 })
	cancelled, cancel := context.WithCancel(r.ctx)
	cancel()
	if err := r.producer.Close(cancelled); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	r.verify(7, 5)
	r.wantCause(produce.NotWritten, produce.ErrClosed)
}
