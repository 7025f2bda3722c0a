package produce_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/errcode"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

const transactionAbortable kafka.Error = 120

// wantAdvice checks that err says to do one thing and no other, and still has its causes.
func (r *rig) wantAdvice(err, want error, causes ...error) {
	r.Helper()
	for _, advice := range []error{
		produce.ErrRetriable, produce.ErrAbortRequired, produce.ErrCommitAgain, produce.ErrFatal, produce.ErrFenced,
	} {
		if errors.Is(err, advice) != errors.Is(want, advice) {
			r.Fatalf("got %v, which is wrong about %q; want %v", err, advice, want)
		}
	}
	for _, cause := range causes {
		if !errors.Is(err, cause) {
			r.Fatalf("got %v, want the cause %v", err, cause)
		}
	}
}

func (r *rig) onEndTxn(times int, do func(*kafkatest.Exchange)) {
	r.proxy.Inject(kafkatest.Fault{Key: kmsg.EndTxn, Times: times, Do: do})
}

func refuseEndTxn(code kafka.Error) func(*kafkatest.Exchange) {
	return func(e *kafkatest.Exchange) {
		e.Reply(&kmsg.EndTxnResponse{Version: e.Request.GetVersion(), ErrorCode: int16(code)})
	}
}

// Java retries a batch exactly if its code is a RetriableException. The codes left out have tests of their own.
func TestEveryErrorCodeIsRetriedOrReported(t *testing.T) {
	r := newRig(t, 1, nil)
	for code := kafka.Error(-1); code <= 133; code++ {
		switch code {
		case 0, kafka.DuplicateSequenceNumber, kafka.UnknownProducerId, kafka.ConcurrentTransactions:
			continue
		}
		r.warm()
		r.onProduce(0, 1, refuse(code))
		_, err := r.producer.SendSync(r.ctx, produce.Record{Topic: topic})
		if errcode.Retriable(code) != (err == nil) || err != nil && !errors.Is(err, code) {
			t.Errorf("%s: got %v", errcode.Describe(code), err)
		}
	}
	r.verify(0, 0)
}

func TestUnknownProducerWithoutALogStartIsRetried(t *testing.T) {
	r := newRig(t, 1, nil)
	r.warm()
	r.behind(5, answer(func(a *ack, _ kmsg.RecordBatch) {
		a.ErrorCode = int16(kafka.UnknownProducerId)
		a.LogStartOffset = -1
	}))
	r.verify(0, 0)
}

func TestOnlyAnUnwrittenRecordIsRetriable(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) { c.Client.Retries = 1 })
	for code, want := range map[kafka.Error]error{
		kafka.NotEnoughReplicas:            produce.ErrRetriable,
		kafka.NotEnoughReplicasAfterAppend: nil,
	} {
		r.onProduce(0, 2, refuse(code))
		_, err := r.producer.SendSync(r.ctx, produce.Record{Topic: topic})
		r.wantAdvice(err, want, code)
	}
}

func TestCommitErrorsSayWhatToDo(t *testing.T) {
	for code, want := range map[kafka.Error]error{
		transactionAbortable:                     produce.ErrAbortRequired,
		kafka.UnknownProducerId:                  produce.ErrAbortRequired,
		kafka.ProducerFenced:                     produce.ErrFenced,
		kafka.InvalidProducerEpoch:               produce.ErrFenced,
		kafka.InvalidProducerIDMapping:           produce.ErrFatal,
		kafka.InvalidTransactionState:            produce.ErrFatal,
		kafka.TransactionalIDAuthorizationFailed: produce.ErrFatal,
	} {
		t.Run(fmt.Sprint(int(code)), func(t *testing.T) {
			r := newTransactionalRig(t, 2)
			r.onEndTxn(1, refuseEndTxn(code))
			r.begin("a")
			r.wantAdvice(r.producer.Commit(r.ctx), want, code)
			if errors.Is(want, produce.ErrFatal) {
				r.wantAdvice(r.producer.Abort(r.ctx), want, code)
				return
			}
			kafkatest.Must(t, r.producer.Abort(r.ctx))
			r.commit("b")
			r.wantCommitted("b")
		})
	}
}

func TestOffsetErrorsSayWhatToDo(t *testing.T) {
	for code, want := range map[kafka.Error]error{
		kafka.IllegalGeneration:        produce.ErrAbortRequired,
		kafka.UnknownMemberId:          produce.ErrAbortRequired,
		kafka.GroupAuthorizationFailed: produce.ErrAbortRequired,
		kafka.ProducerFenced:           produce.ErrFenced,
	} {
		t.Run(fmt.Sprint(int(code)), func(t *testing.T) {
			r := newTransactionalRig(t, 2)
			r.proxy.Inject(kafkatest.Fault{Key: kmsg.TxnOffsetCommit, Times: 1,
				Do: kafkatest.Edit(func(reply *kmsg.TxnOffsetCommitResponse) {
					reply.Topics[0].Partitions[0].ErrorCode = int16(code)
				})})
			r.begin("a")
			offsets := map[client.TopicPartition]int64{{Topic: topic}: 1}
			r.wantAdvice(r.producer.SendOffsets(r.ctx, client.GroupMember{Group: "g"}, offsets), want, code)
			r.wantAdvice(r.producer.Commit(r.ctx), want, code)
		})
	}
}

func TestABeginThatRanOutOfTimeIsRetriable(t *testing.T) {
	r := newTransactionalRig(t, 2)
	cancelled, cancel := context.WithCancel(r.ctx)
	cancel()
	r.wantAdvice(r.producer.Begin(cancelled), produce.ErrRetriable, context.Canceled)
	r.commit("a")
	r.wantCommitted("a")
}
