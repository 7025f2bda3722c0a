package produce_test

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// newTransactionalRig offers transaction version 1 or 2.
func newTransactionalRig(t *testing.T, version int) *rig {
	t.Helper()
	r := newRig(t, 3, func(c *produce.Config) {
		c.TransactionalID = "txn"
		c.Partitioner = produce.RoundRobin()
	})
	if version == 1 {
		r.proxy.Offer(kafkatest.Versions{kmsg.EndTxn: 4})
	}
	return r
}

func inBothVersions(t *testing.T, test func(r *rig, version int)) {
	t.Parallel()
	for _, version := range []int{1, 2} {
		t.Run(fmt.Sprint("version ", version), func(t *testing.T) { test(newTransactionalRig(t, version), version) })
	}
}

// begin opens a transaction with three records, named after it.
func (r *rig) begin(name string) {
	r.Helper()
	kafkatest.Must(r, r.producer.Begin(r.ctx))
	for i := range 3 {
		record := produce.Record{Topic: topic, Value: fmt.Append(nil, name, i)}
		_ = r.producer.Send(r.ctx, record, func(produce.Result) {}) // Commit tells.
	}
}

func (r *rig) commit(name string) {
	r.Helper()
	r.begin(name)
	kafkatest.Must(r, r.producer.Commit(r.ctx))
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
	slices.Sort(got)
	if !slices.Equal(got, want) {
		r.Errorf("committed %v, want %v", got, want)
	}
}

func TestCommitAndAbort(t *testing.T) {
	inBothVersions(t, func(r *rig, _ int) {
		if err := r.producer.Send(r.ctx, produce.Record{Topic: topic}, nil); err == nil {
			r.Error("a send outside a transaction was accepted")
		}
		r.commit("a")
		r.begin("stored, then aborted")
		r.flush()
		kafkatest.Must(r, r.producer.Abort(r.ctx))
		r.begin("aborted at once")
		kafkatest.Must(r, r.producer.Abort(r.ctx))
		kafkatest.Must(r, r.producer.Begin(r.ctx))
		kafkatest.Must(r, r.producer.Commit(r.ctx))
		r.commit("b")
		r.begin("left open")
		kafkatest.Must(r, r.producer.Close(r.ctx))
		r.wantCommitted("a", "b")
	})
}

func TestVersion2AddsNoPartitionsAndBumpsTheEpoch(t *testing.T) {
	inBothVersions(t, func(r *rig, version int) {
		r.commit("a")
		r.commit("b")
		epochs := map[int16]bool{}
		for _, record := range kafkatest.ReadLog(r, r.cluster.Addresses(), topic) {
			epochs[record.ProducerEpoch] = true
		}
		_, added := r.requests.version("AddPartitionsToTxn")
		produced, _ := r.requests.version("Produce")
		if len(epochs) != version || added != (version == 1) || (produced >= 12) != (version == 2) {
			r.Errorf("epochs %v, AddPartitionsToTxn %v, Produce v%d", epochs, added, produced)
		}
	})
}

func TestFailedRecordForbidsTheCommit(t *testing.T) {
	inBothVersions(t, func(r *rig, _ int) {
		r.onProduce(1, 1, refuse(kafka.InvalidRecord))
		r.begin("a")
		r.wantAdvice(r.producer.Commit(r.ctx), produce.ErrAbortRequired, kafka.InvalidRecord)
		kafkatest.Must(r, r.producer.Abort(r.ctx))
		r.commit("b")
		r.wantCommitted("b")
	})
}

func TestRefusedSendForbidsTheCommit(t *testing.T) {
	r := newTransactionalRig(t, 2)
	r.begin("a")
	err := r.producer.Send(r.ctx, produce.Record{Topic: "bad name"}, nil)
	r.wantAdvice(err, produce.ErrAbortRequired, kafka.InvalidTopic)
	r.wantAdvice(r.producer.Commit(r.ctx), produce.ErrAbortRequired, kafka.InvalidTopic)
}

func TestTransactionSurvivesLostReplies(t *testing.T) {
	inBothVersions(t, func(r *rig, version int) {
		keys := []kmsg.Key{kmsg.InitProducerID, kmsg.Produce, kmsg.EndTxn}
		if version == 1 {
			keys = append(keys, kmsg.AddPartitionsToTxn)
		}
		for _, key := range keys {
			r.proxy.Inject(kafkatest.Fault{Key: key, Times: 1, Do: kafkatest.LoseReply})
		}
		r.onEndTxn(2, refuseEndTxn(kafka.ConcurrentTransactions))
		r.commit("a")
		r.commit("b")
		r.wantCommitted("a", "b")
	})
}

func TestALateCommitIsNeverReportedAsAborted(t *testing.T) {
	inBothVersions(t, func(r *rig, _ int) {
		impatient, giveUp := context.WithCancel(r.ctx)
		arrive, arrived := make(chan struct{}), make(chan struct{})
		r.onEndTxn(1, func(e *kafkatest.Exchange) {
			giveUp()
			e.Await(arrive)
			e.Pass()
			close(arrived)
		})
		r.begin("a")
		r.wantAdvice(r.producer.Commit(impatient), produce.ErrCommitAgain, context.Canceled)
		close(arrive)
		<-arrived
		r.wantAdvice(r.producer.Abort(r.ctx), produce.ErrCommitAgain)
		r.wantAdvice(r.producer.Begin(r.ctx), produce.ErrCommitAgain)
		kafkatest.Must(r, r.producer.Commit(r.ctx))
		r.commit("b")
		r.wantCommitted("a", "b")
	})
}

// An EndTxn that was given up for lost must not end a later transaction, and an abort that the coordinator refuses
// because of one is not an abort.
func TestAnUnansweredEndTxnCostsAnEpoch(t *testing.T) {
	r := newTransactionalRig(t, 1)
	r.onEndTxn(1, (*kafkatest.Exchange).Cut)
	r.commit("a")
	r.begin("b")
	r.flush()
	r.onEndTxn(1, refuseEndTxn(kafka.InvalidTransactionState))
	r.wantAdvice(r.producer.Abort(r.ctx), produce.ErrFatal, kafka.InvalidTransactionState)

	r.producer = r.newProducer()
	r.commit("c")
	log := kafkatest.ReadLog(t, r.cluster.Addresses(), topic)
	if inits := r.requests.count("InitProducerID"); inits != 3 || len(log) != 6 {
		t.Errorf("%d InitProducerID requests, and %d records", inits, len(log))
	}
}

func TestANewProducerFencesTheOld(t *testing.T) {
	inBothVersions(t, func(r *rig, _ int) {
		r.begin("old")
		r.flush()
		old := r.producer
		r.producer = r.newProducer()
		r.commit("new")
		r.wantAdvice(old.Commit(r.ctx), produce.ErrFenced)
		r.wantAdvice(old.Begin(r.ctx), produce.ErrFenced)
		r.wantCommitted("new")
	})
}

func TestOffsetsMoveOnlyWithACommit(t *testing.T) {
	inBothVersions(t, func(r *rig, _ int) {
		member, tp := client.GroupMember{Group: "g"}, client.TopicPartition{Topic: topic, Partition: 1}
		r.begin("a")
		positions := map[client.TopicPartition]client.Offset{tp: {Offset: 10, LeaderEpoch: -1}}
		kafkatest.Must(r, r.producer.SendPositions(r.ctx, member, positions))
		kafkatest.Must(r, r.producer.Commit(r.ctx))
		r.begin("b")
		kafkatest.Must(r, r.producer.SendOffsets(r.ctx, member, map[client.TopicPartition]int64{tp: 11}))
		kafkatest.Must(r, r.producer.Abort(r.ctx))

		progress := kafkatest.Admin(r, r.cluster.Addresses()).DescribeProgress(r.ctx, "g")[0]
		if len(progress.Partitions) != 1 || progress.Partitions[0].Committed.Offset != 10 {
			r.Errorf("%+v", progress)
		}
	})
}

func TestNoPositionsForbidTheCommit(t *testing.T) {
	r := newTransactionalRig(t, 2)
	r.begin("a")
	r.wantAdvice(r.producer.SendPositions(r.ctx, client.GroupMember{Group: "g"}, nil), produce.ErrAbortRequired)
	r.wantAdvice(r.producer.Commit(r.ctx), produce.ErrAbortRequired)
}
