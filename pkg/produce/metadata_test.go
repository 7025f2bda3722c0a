package produce_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestEveryVersionOfProduce(t *testing.T) {
	r := newRig(t, 3, nil)
	for version := int16(3); version <= 13; version++ {
		r.proxy.Offer(kafkatest.Versions{kmsg.Produce: version})
		r.producer = r.newProducer()
		r.send(10)
		kafkatest.Must(t, r.producer.Close(r.ctx))
		if got, _ := r.requests.version("Produce"); got != version {
			t.Errorf("sent v%d, want v%d", got, version)
		}
	}
	r.verify(0, 0)
}

func TestAServiceWithOldVersions(t *testing.T) {
	for _, codec := range []kafka.Compression{kafka.Gzip, kafka.Zstd} {
		t.Run(codec.String(), func(t *testing.T) {
			r := newRig(t, 3, func(c *produce.Config) { c.Compression = codec })
			r.proxy.Offer(kafkatest.EventHubs())
			r.send(20)
			if codec == kafka.Zstd { // It needs Produce 7.
				r.verify(20, 0)
				r.wantCause(produce.NotWritten, kafka.UnsupportedVersion)
				return
			}
			r.onProduce(0, 1, kafkatest.LoseReply)
			r.send(20)
			r.verify(0, 0)
		})
	}
}

// freezeMetadata has every broker go on giving the metadata that it gives first.
func (r *rig) freezeMetadata() {
	first := make(chan []kmsg.MetadataResponseTopic, 1)
	r.proxy.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
		if len(reply.Topics) == 0 {
			return
		}
		select {
		case reply.Topics = <-first:
		default:
		}
		first <- reply.Topics
	})})
}

func TestLeaderHintsOutweighStaleMetadata(t *testing.T) {
	r := newRig(t, 1, nil)
	r.freezeMetadata()
	r.warm()
	for range 2 {
		leader := r.cluster.Fake.LeaderFor(topic, 0)
		kafkatest.Must(t, r.cluster.Fake.MoveTopicPartition(topic, 0, leader%3+1))
		r.send(10)
		r.flush()
	}
	r.verify(0, 0)
}

func TestTopicCreatedAgain(t *testing.T) {
	for _, partitions := range []int32{2, 5} {
		t.Run(fmt.Sprint(partitions, " partitions"), func(t *testing.T) {
			r := newRig(t, 2, func(c *produce.Config) { c.Partitioner = produce.RoundRobin() })
			r.send(20)
			r.flush()
			a := kafkatest.Admin(t, r.cluster.Addresses())
			kafkatest.Must(t, a.DeleteTopics(r.ctx, topic).Err())
			kafkatest.Must(t, a.CreateTopics(r.ctx, admin.NewTopic{Name: topic, Partitions: partitions}).Err())
			r.history = kafkatest.NewHistory()
			r.send(20)
			r.verify(0, 0)
		})
	}
}

func TestAnInvalidTopicFailsWithoutABroker(t *testing.T) {
	r := newRig(t, 1, nil)
	for _, name := range []string{"bad name", "é", "..", "a\x00b"} {
		if err := r.producer.Send(r.ctx, produce.Record{Topic: name}, nil); !errors.Is(err, kafka.InvalidTopic) {
			t.Errorf("%q: got %v", name, err)
		}
	}
	if asked := r.requests.count("Metadata"); asked != 0 {
		t.Errorf("%d requests", asked)
	}
}
