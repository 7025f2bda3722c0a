package produce_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func newTransactionalRig(t *testing.T) *rig {
	t.Helper()
	return newRig(t, 3, func(c *produce.Config) { c.TransactionalID, c.Partitioner = "txn", produce.RoundRobin() })
}

// begin opens a transaction with three records, named after it.
func (r *rig) begin(name string) {
	r.Helper()
	kafkatest.Must(r, r.producer.Begin(r.ctx))
	for i := range 3 {
		_ = r.producer.Send(r.ctx, produce.Record{Topic: topic, Value: fmt.Append(nil, name, i)}, func(produce.Result) {}) // Commit tells.
	}
}

func (r *rig) wantCommitted(names ...string) {
	r.Helper()
	var got, want []string
	for _, record := range kafkatest.ReadLog(r, r.cluster.Addresses(), topic) {
		got = append(got, string(record.Value))
	}
	for _, name := range names {
		want = append(want, name+"0", name+"1", name+"2")
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		r.Errorf("committed %v, want %v", got, want)
	}
}

func TestCommitAndAbort(t *testing.T) {
	r := newTransactionalRig(t)
	if err := r.producer.Send(r.ctx, produce.Record{Topic: topic}, nil); err == nil {
		t.Error("a send outside a transaction was accepted")
	}
	r.begin("a")
	kafkatest.Must(t, r.producer.Commit(r.ctx))
	r.begin("stored, then aborted")
	r.flush()
	kafkatest.Must(t, r.producer.Abort(r.ctx))
	r.begin("aborted at once")
	kafkatest.Must(t, r.producer.Abort(r.ctx))
	kafkatest.Must(t, r.producer.Begin(r.ctx))
	kafkatest.Must(t, r.producer.Commit(r.ctx))
	r.begin("b")
	kafkatest.Must(t, r.producer.Commit(r.ctx))
	r.begin("left open")
	kafkatest.Must(t, r.producer.Close(r.ctx))
	r.wantCommitted("a", "b")
}

func TestFailedRecordForbidsTheCommit(t *testing.T) {
	r := newTransactionalRig(t)
	r.onProduce(1, 1, refuse(kafka.InvalidRecord))
	r.begin("a")
	if err := r.producer.Commit(r.ctx); !errors.Is(err, kafka.InvalidRecord) {
		t.Fatalf("got %v", err)
	}
	kafkatest.Must(t, r.producer.Abort(r.ctx))
	r.begin("b")
	kafkatest.Must(t, r.producer.Commit(r.ctx))
	r.wantCommitted("b")
}

func TestTransactionSurvivesLostReplies(t *testing.T) {
	r := newTransactionalRig(t)
	for _, key := range []kmsg.Key{kmsg.InitProducerID, kmsg.AddPartitionsToTxn, kmsg.Produce, kmsg.EndTxn} {
		r.proxy.Inject(kafkatest.Fault{Key: key, Times: 1, Do: kafkatest.LoseReply})
	}
	r.proxy.Inject(kafkatest.Fault{Key: kmsg.EndTxn, Times: 2, Do: func(e *kafkatest.Exchange) {
		e.Reply(&kmsg.EndTxnResponse{Version: e.Request.GetVersion(), ErrorCode: int16(kafka.ConcurrentTransactions)})
	}})
	r.begin("a")
	kafkatest.Must(t, r.producer.Commit(r.ctx))
	r.wantCommitted("a")
}

func TestANewProducerFencesTheOld(t *testing.T) {
	r := newTransactionalRig(t)
	r.begin("old")
	r.flush()
	old := r.producer
	r.producer = r.newProducer()
	r.begin("new")
	kafkatest.Must(t, r.producer.Commit(r.ctx))
	if err := old.Commit(r.ctx); !errors.Is(err, kafka.ProducerFenced) && !errors.Is(err, kafka.InvalidProducerEpoch) {
		t.Errorf("got %v", err)
	}
	r.wantCommitted("new")
}

func TestOffsetsMoveOnlyWithACommit(t *testing.T) {
	r := newTransactionalRig(t)
	for offset, end := range []func() error{func() error { return r.producer.Commit(r.ctx) }, func() error { return r.producer.Abort(r.ctx) }} {
		r.begin("a")
		next := map[client.TopicPartition]int64{{Topic: topic, Partition: 1}: int64(10 + offset)}
		kafkatest.Must(t, r.producer.SendOffsets(r.ctx, client.GroupMember{Group: "g"}, next))
		kafkatest.Must(t, end())
	}
	progress := kafkatest.Admin(t, r.cluster.Addresses()).DescribeProgress(r.ctx, "g")[0]
	if len(progress.Partitions) != 1 || progress.Partitions[0].Committed.Offset != 10 {
		t.Errorf("%+v", progress)
	}
}
