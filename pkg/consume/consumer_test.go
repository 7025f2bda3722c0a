package consume_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func allCodecs() []kgo.CompressionCodec {
	return []kgo.CompressionCodec{
		kgo.ZstdCompression(), kgo.Lz4Compression(), kgo.NoCompression(), kgo.SnappyCompression(), kgo.GzipCompression(),
	}
}

func TestRecordsOfEveryCodecArriveWhole(t *testing.T) {
	r := newRig(t, 1, 0)
	var want []consume.Record
	for _, codec := range allCodecs() {
		var sent []*kgo.Record
		for i, key := range [][]byte{nil, {}, {0xff}, nil, nil} {
			at, value := time.UnixMilli(int64(1e12+len(want))), bytes.Repeat([]byte{byte(len(want))}, 300*i+1)
			sent = append(sent, &kgo.Record{Topic: "t", Key: key, Value: value, Timestamp: at,
				Headers: []kgo.RecordHeader{{Key: "h"}, {Key: "h", Value: value}}})
			want = append(want, consume.Record{TopicPartition: part(0), Offset: int64(len(want)), Timestamp: at,
				Key: key, Value: value, Headers: []kafka.Header{{Key: "h"}, {Key: "h", Value: value}}})
		}
		peer := kafkatest.Peer(t, r.brokers, kgo.ProducerBatchCompression(codec))
		kafkatest.Must(t, peer.ProduceSync(t.Context(), sent...).FirstErr())
	}
	r.config.MaxPollRecords = 3 // so that polls end inside batches
	got, err := r.read(r.subscribed(), len(want))
	for i := range got {
		got[i].LeaderEpoch = 0
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %.500v", err, got)
	}
}

func TestSeekAndPause(t *testing.T) {
	r := newRig(t, 2, 5)
	c := r.consumer()
	kafkatest.Must(t, errors.Join(c.Assign(part(0), part(1)), c.Pause(part(1))))
	r.want(c, 0, 1)
	kafkatest.Must(t, c.Seek(consume.AtOffset(4), part(0)))
	r.want(c, 4)
	kafkatest.Must(t, c.Seek(consume.Ago(time.Hour), part(0)))
	r.want(c, 0)
	kafkatest.Must(t, errors.Join(c.Pause(part(0)), c.Resume(part(1))))
	r.want(c, 0, 1, 2, 3, 4)
	kafkatest.Must(t, c.Resume(part(0)))
	r.want(c, 1, 2)
	if err := c.Seek(consume.End(), part(7)); !errors.Is(err, consume.ErrNotAssigned) {
		t.Error(err)
	}
}

func TestUntilEndsAtTheOffsetsOfTheStart(t *testing.T) {
	r := newRig(t, 3, 0)
	kafkatest.Fill(t, r.brokers, "t", 1, 3)
	r.config.Until = consume.End()
	c := r.subscribed()
	r.want(c, 0)
	kafkatest.Fill(t, r.brokers, "t", 1, 3)
	r.wantAll(c, 1, 2)
	if ends := c.Ends(); len(ends) != 3 || ends[part(0)] != 3 {
		t.Error(ends)
	}
}

func TestAbortedAndOpenTransactionsAreHidden(t *testing.T) {
	r := newRig(t, 1, 0)
	peer, ctx := kafkatest.Peer(t, r.brokers, kgo.TransactionalID("x")), kafkatest.Context(t)
	for i, commits := range []bool{false, true, false, true, false} {
		kafkatest.Must(t, peer.BeginTransaction())
		kafkatest.Must(t, peer.ProduceSync(ctx, kafkatest.Record("t", "v")).FirstErr())
		if i < 4 {
			kafkatest.Must(t, peer.EndTransaction(ctx, kgo.TransactionEndTry(commits)))
		}
	}
	r.config.Until = consume.End()
	r.wantAll(r.subscribed(), 0, 2, 4, 6, 8)
	r.config.ReadCommitted = true
	r.wantAll(r.subscribed(), 2, 6)
}

func TestAPatternFindsNewTopicsAndReadsThemFromTheStart(t *testing.T) {
	r := newRig(t, 1, 3)
	r.config.Client.MetadataMaxAge = 5 * time.Millisecond
	r.config.Reset = consume.End()
	c := r.consumer()
	kafkatest.Must(t, c.SubscribeMatching(func(topic string) bool { return strings.HasPrefix(topic, "t") }))
	_, err := c.Poll(t.Context())
	kafkatest.Must(t, err)
	for _, name := range []string{"other", "t2"} {
		kafkatest.CreateTopic(t, r.brokers, admin.NewTopic{Name: name})
		kafkatest.Fill(t, r.brokers, name, 1, 1)
	}
	if records, err := r.read(c, 1); err != nil || records[0].Topic != "t2" {
		t.Error(records, err)
	}
}

func TestAPositionOutOfRangeIsResetOrReported(t *testing.T) {
	r := newRig(t, 1, 5)
	kafkatest.Must(t, r.Fake.DeleteRecords("t", 0, 3))
	at := func(offset int64) *consume.Consumer {
		c := r.consumer()
		kafkatest.Must(t, errors.Join(c.Assign(part(0)), c.Seek(consume.AtOffset(offset), part(0))))
		return c
	}
	r.want(at(1), 3, 4)
	r.config.Reset = consume.Position{}
	r.wantError(at(1), kafka.OffsetOutOfRange)
	if _, err := r.read(r.subscribed(), 1); err == nil || !strings.Contains(err.Error(), "auto.offset.reset is none") {
		t.Error(err)
	}
}

func TestCommitsOfEveryKind(t *testing.T) {
	r := newRig(t, 1, 10)
	r.config.Group = "g"
	r.config.AutoCommit = false
	c, ctx := r.subscribed(), kafkatest.Context(t)
	r.want(c, 0, 1)
	kafkatest.Must(t, c.Commit(ctx))
	if r.committed(0) != 2 {
		t.Error(r.committed(0))
	}
	r.want(c, 2, 3, 4)
	outcome := errors.New("not called")
	next := map[client.TopicPartition]client.Offset{part(0): {Offset: 3, LeaderEpoch: -1}}
	kafkatest.Must(t, c.CommitAsync(ctx, next, func(err error) { outcome = err }))
	kafkatest.Must(t, c.Close(ctx))
	kafkatest.Must(t, outcome)

	r.config.AutoCommit = true
	r.config.AutoCommitInterval = time.Hour
	c = r.subscribed()
	r.want(c, 3, 4, 5)
	kafkatest.Must(t, c.Close(ctx))
	if r.committed(0) != 6 {
		t.Error(r.committed(0))
	}
}

func TestFetchingAheadStaysWithinTheBuffer(t *testing.T) {
	r := newRig(t, 1, 0)
	kafkatest.Fill(t, r.brokers, "t", 1, 20_000, kgo.ProducerBatchMaxBytes(1024))
	r.config.BufferMemory = 8 << 10
	fetches := r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: (*kafkatest.Exchange).Pass})
	c := r.subscribed()
	r.want(c, 0)
	kafkatest.Eventually(t, "both buffers are full", func() bool { return c.Stats().Fetches == 2 })
	if fetched := c.Stats().FetchedBytes; fetched > int64(r.config.BufferMemory) || fetches.Fired() != 2 {
		t.Errorf("%d bytes in %d fetches", fetched, fetches.Fired())
	}
	if records, err := r.read(c, 19_999); err != nil || records[19_998].Offset != 19_999 {
		t.Error(err)
	}
}

func TestPollsAllocateNothingForEachRecord(t *testing.T) {
	r := newRig(t, 1, 50_000)
	r.config.Until = consume.End()
	r.config.Client = kafkatest.Config(r.brokers)
	c, ctx := r.subscribed(), kafkatest.Context(t)
	r.want(c, 0)
	allocations := testing.AllocsPerRun(20, func() {
		if records, err := c.Poll(ctx); len(records) != 500 {
			t.Fatal(len(records), err)
		}
	})
	if allocations > 50 {
		t.Errorf("%v allocations for 500 records", allocations)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	r := newRig(t, 1, 0)
	r.config.Until = consume.End()
	r.config.CreateTopics = false
	r.wantError(r.subscribed(), io.EOF)
	absent, beyond := r.consumer(), r.consumer()
	kafkatest.Must(t, errors.Join(absent.Subscribe("absent"), beyond.Assign(part(1))))
	r.wantError(absent, kafka.UnknownTopicOrPartition)
	r.wantError(beyond, kafka.UnknownTopicOrPartition)

	r.Inject(kafkatest.Fault{Key: kmsg.ApiVersions, Do: (*kafkatest.Exchange).Cut})
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	if _, err := r.subscribed().Poll(ctx); !errors.Is(err, context.DeadlineExceeded) || !client.Retriable(err) {
		t.Error(err)
	}
}

func TestPropertiesAreHonouredOrNamed(t *testing.T) {
	config, err := consume.ConfigFromProperties(client.Properties{
		"group.id": "g", "auto.offset.reset": "by_duration:PT1H", "isolation.level": "READ_COMMITTED", "unrelated": "x",
		"partition.assignment.strategy": "org.apache.kafka.clients.consumer.StickyAssignor, range",
	})
	got := fmt.Sprint(config.Group, config.ReadCommitted, config.Assignors[0].Name, len(config.Assignors))
	if err != nil || got != "gtruesticky2" || config.Reset != consume.Ago(time.Hour) {
		t.Error(got, err)
	}
	for key, value := range map[string]string{
		"interceptor.classes": "a.B", "auto.offset.reset": "soon",
		"partition.assignment.strategy": "my.Own", "group.remote.assignor": "range",
	} {
		_, err := consume.ConfigFromProperties(client.Properties{key: value})
		if err == nil || !strings.Contains(err.Error(), key) {
			t.Error(key, err)
		}
	}
}
