package transact_test

import (
	"context"
	"errors"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/internal/testkit/transacttest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
	"github.com/kgo-cli/kgo/pkg/transact"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newJob(t *testing.T, each int) (transacttest.Job, *kafkatest.Proxy) {
	t.Helper()
	t.Parallel()
	brokers := kafkatest.Sandbox(t).Addresses()
	for _, name := range []string{"in", "out"} {
		kafkatest.CreateTopic(t, brokers, admin.NewTopic{Name: name, Partitions: 4})
	}
	kafkatest.Fill(t, brokers, "in", 4, each)
	proxy := kafkatest.NewProxy(t, brokers)
	return transacttest.Job{T: t, Addresses: proxy.Addresses, In: "in", Out: "out"}, proxy
}

// start returns a session that reads to the end, and has sent the results of its first records.
func start(job transacttest.Job) *transact.Session {
	config := job.Config("first")
	config.Consumer.Until = consume.End()
	session, ctx := job.Start(config), kafkatest.Context(job.T)
	for sent := 0; sent < 30; {
		records, err := session.Poll(ctx)
		kafkatest.Must(job.T, err)
		for _, in := range records {
			kafkatest.Must(job.T, session.Send(ctx, job.Result(in)))
		}
		sent += len(records)
	}
	return session
}

func finish(job transacttest.Job, session *transact.Session) {
	job.T.Helper()
	kafkatest.Must(job.T, session.Run(kafkatest.Context(job.T), func(ctx context.Context, in consume.Record) error {
		return session.Send(ctx, job.Result(in))
	}))
}

// wantAdvice also checks that the error gives no other advice.
func wantAdvice(t *testing.T, err, want error) {
	t.Helper()
	for _, advice := range []error{
		transact.ErrRewound, transact.ErrRejected,
		produce.ErrCommitAgain, produce.ErrFatal, produce.ErrAbortRequired, produce.ErrRetriable,
	} {
		if errors.Is(err, advice) != errors.Is(want, advice) {
			t.Fatalf("got %q, want only %q", err, want)
		}
	}
}

func TestMembersAreKilledAndFenced(t *testing.T) {
	job, _ := newJob(t, 300)
	job.Survive(1, 250)
}

func TestAReplacedMemberCannotCommit(t *testing.T) {
	job, _ := newJob(t, 50)
	job.OutliveMembership()
}

func TestAnAbortRewindsAndRefusesTheRecordsAtHand(t *testing.T) {
	job, _ := newJob(t, 50)
	session, ctx := start(job), kafkatest.Context(t)
	kafkatest.Must(t, session.Abort(ctx))
	wantAdvice(t, session.Send(ctx, produce.Record{Topic: job.Out}), transact.ErrRewound)
	wantAdvice(t, session.Commit(ctx), transact.ErrRewound)
	finish(job, session)
	job.Verify()
}

func TestRefusedOffsetsRewind(t *testing.T) {
	for code, want := range map[kafka.Error]error{
		kafka.IllegalGeneration:        transact.ErrRewound,
		kafka.UnknownMemberId:          transact.ErrRewound,
		kafka.GroupAuthorizationFailed: transact.ErrRejected,
	} {
		t.Run(code.Title(), func(t *testing.T) {
			job, proxy := newJob(t, 50)
			proxy.Inject(kafkatest.Fault{Key: kmsg.TxnOffsetCommit, Times: 1, Do: kafkatest.Edit(
				func(response *kmsg.TxnOffsetCommitResponse) { response.Topics[0].Partitions[0].ErrorCode = int16(code) },
			)})
			session := start(job)
			err := session.Commit(kafkatest.Context(t))
			wantAdvice(t, err, want)
			if !errors.Is(err, code) {
				t.Errorf("%q has lost its cause", err)
			}
			finish(job, session)
			job.Verify()
		})
	}
}

func TestRunEndsAtARecordThatWouldFailAgain(t *testing.T) {
	job, _ := newJob(t, 50)
	session := start(job)
	err := session.Run(kafkatest.Context(t), func(ctx context.Context, _ consume.Record) error {
		return session.Send(ctx, produce.Record{Topic: job.Out, Value: make([]byte, 2<<20)})
	})
	wantAdvice(t, err, transact.ErrRejected)
	finish(job, session)
	job.Verify()
}

func TestACommitInDoubtAllowsOnlyAnotherCommit(t *testing.T) {
	job, proxy := newJob(t, 50)
	session, ctx := start(job), kafkatest.Context(t)
	impatient, giveUp := context.WithCancel(ctx)
	proxy.Inject(kafkatest.Fault{Key: kmsg.EndTxn, Times: 1, Do: func(e *kafkatest.Exchange) {
		e.Forward()
		giveUp()
		e.Cut()
	}})
	wantAdvice(t, session.Commit(impatient), produce.ErrCommitAgain)
	_, err := session.Poll(ctx)
	wantAdvice(t, err, produce.ErrCommitAgain)
	wantAdvice(t, session.Send(ctx, produce.Record{Topic: job.Out}), produce.ErrCommitAgain)
	wantAdvice(t, session.Abort(ctx), produce.ErrCommitAgain)
	finish(job, session)
	job.Verify()
}

func TestARebalanceInsideATransactionRewinds(t *testing.T) {
	job, _ := newJob(t, 50)
	ctx := kafkatest.Context(t)
	first := job.Start(job.Config("first"))
	config := job.Config("second")
	config.Consumer.Until = consume.End()
	var second *transact.Session
	var err error
	for sent := 0; err == nil; {
		var records []consume.Record
		records, err = first.Poll(ctx)
		for _, in := range records {
			kafkatest.Must(t, first.Send(ctx, job.Result(in)))
		}
		sent += len(records)
		if sent == 200 && second == nil {
			second = job.Start(config)
		}
	}
	wantAdvice(t, err, transact.ErrRewound)
	kafkatest.Must(t, first.Close(ctx))
	config = job.Config("first")
	config.Consumer.Until = consume.End()
	third := job.Start(config)
	done := make(chan error)
	go func() {
		done <- third.Run(ctx, func(ctx context.Context, in consume.Record) error {
			return third.Send(ctx, job.Result(in))
		})
	}()
	finish(job, second)
	kafkatest.Must(t, <-done)
	job.Verify()
}
