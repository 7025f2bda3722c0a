package produce_test

import (
	"bytes"
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"
	"go.uber.org/goleak"

	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const topic = "t"

// rig is a producer that reaches a sandbox through a proxy, with the history of its sends.
type rig struct {
	*testing.T
	ctx      context.Context
	cluster  *sandbox.Sandbox
	proxy    *kafkatest.Proxy
	config   produce.Config
	producer *produce.Producer
	history  *kafkatest.History
	requests requestLog
}

// requestLog has the version of each request that the producers have sent, by its name.
type requestLog struct {
	mu       sync.Mutex
	versions map[string][]int16
}

func (l *requestLog) add(e client.RequestEvent) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.versions[e.API] = append(l.versions[e.API], e.Version)
}

func (l *requestLog) count(api string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.versions[api])
}

// version is that of the last such request.
func (l *requestLog) version(api string) (version int16, sent bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	versions := l.versions[api]
	if len(versions) == 0 {
		return 0, false
	}
	return versions[len(versions)-1], true
}

// newRig makes a batch of each record, unless configure says otherwise, so that tests can count batches.
func newRig(t *testing.T, partitions int32, configure func(*produce.Config)) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{T: t, ctx: kafkatest.Context(t), cluster: kafkatest.Sandbox(t), history: kafkatest.NewHistory()}
	kafkatest.CreateTopic(t, r.cluster.Addresses(), admin.NewTopic{Name: topic, Partitions: partitions})
	r.proxy = kafkatest.NewProxy(t, r.cluster.Addresses())
	r.config = produce.DefaultConfig()
	r.config.Client = kafkatest.Config(r.proxy.Addresses)
	r.config.BatchSize = 0
	r.config.Linger = time.Millisecond
	r.requests.versions = map[string][]int16{}
	r.config.Client.Hooks.OnRequest = r.requests.add
	if configure != nil {
		configure(&r.config)
	}
	r.producer = r.newProducer()
	return r
}

func (r *rig) newProducer() *produce.Producer {
	producer, err := produce.New(r.config)
	kafkatest.Must(r, err)
	r.Cleanup(func() { _ = producer.Close(r.Context()) })
	return producer
}

func (r *rig) send(records int) { r.sendSized(records, 20) }

func (r *rig) sendSized(records, size int) {
	for range records {
		r.history.Send(r.ctx, r.producer, produce.Record{Topic: topic, Value: bytes.Repeat([]byte{'x'}, size)})
	}
}

func (r *rig) flush() {
	r.Helper()
	kafkatest.Must(r, r.producer.Flush(r.ctx))
}

// warm gets the first batch acknowledged, after which the producer pipelines.
func (r *rig) warm() {
	r.send(1)
	r.flush()
}

// verify closes the producer, and checks the guarantees and how many records were not acknowledged.
func (r *rig) verify(notWritten, unknown int) {
	r.Helper()
	r.verifyGuarantees()
	for outcome, want := range map[produce.Outcome]int{produce.NotWritten: notWritten, produce.Unknown: unknown} {
		if got := r.history.Results(outcome); len(got) != want {
			r.Errorf("%d records are %v, want %d: %+v", len(got), outcome, want, got[:min(len(got), 3)])
		}
	}
}

func (r *rig) verifyGuarantees() {
	r.Helper()
	kafkatest.Must(r, r.producer.Close(r.ctx))
	kafkatest.Must(r, r.history.Check(kafkatest.Log(r, r.cluster.Addresses(), topic)))
	if peak := r.producer.Stats().PeakBuffered; peak > r.config.BufferMemory {
		r.Errorf("%d bytes were buffered, and the limit is %d", peak, r.config.BufferMemory)
	}
}

func (r *rig) wantCause(outcome produce.Outcome, cause error) {
	r.Helper()
	for _, result := range r.history.Results(outcome) {
		if !errors.Is(result.Err, cause) {
			r.Fatalf("record %d failed with %q, want %q", result.Tag, result.Err, cause)
		}
	}
}

// onProduce injects a fault into produce requests.
func (r *rig) onProduce(after, times int, do func(*kafkatest.Exchange)) *kafkatest.Injected {
	return r.proxy.Inject(kafkatest.Fault{Key: kmsg.Produce, After: after, Times: times, Do: do})
}

type ack = kmsg.ProduceResponseTopicPartition

// answer replies to every batch in the broker's stead, which never sees them.
func answer(fill func(*ack, kmsg.RecordBatch)) func(*kafkatest.Exchange) {
	return func(e *kafkatest.Exchange) {
		request := e.Request.(*kmsg.ProduceRequest)
		reply := request.ResponseKind().(*kmsg.ProduceResponse)
		for _, topic := range request.Topics {
			acks := kmsg.ProduceResponseTopic{Topic: topic.Topic, TopicID: topic.TopicID}
			for _, p := range topic.Partitions {
				var batch kmsg.RecordBatch
				_ = batch.ReadFrom(p.Records)
				a := kmsg.NewProduceResponseTopicPartition()
				a.Partition = p.Partition
				a.BaseOffset = -1
				fill(&a, batch)
				acks.Partitions = append(acks.Partitions, a)
			}
			reply.Topics = append(reply.Topics, acks)
		}
		e.Reply(reply)
	}
}

func refuse(code kafka.Error) func(*kafkatest.Exchange) {
	return answer(func(a *ack, _ kmsg.RecordBatch) { a.ErrorCode = int16(code) })
}

// editAcks lets the broker store the batches, and changes what it says of each.
func editAcks(change func(*ack)) func(*kafkatest.Exchange) {
	return kafkatest.Edit(func(reply *kmsg.ProduceResponse) {
		for _, topic := range reply.Topics {
			for i := range topic.Partitions {
				change(&topic.Partitions[i])
			}
		}
	})
}

// holdUntil delays a fault until released is closed, so that batches queue up behind it.
func holdUntil(released <-chan struct{}, do func(*kafkatest.Exchange)) func(*kafkatest.Exchange) {
	return func(e *kafkatest.Exchange) {
		e.Await(released)
		do(e)
	}
}

// behind applies a fault to the first of that many batches, once all are queued.
func (r *rig) behind(batches int, do func(*kafkatest.Exchange)) {
	queued := make(chan struct{})
	r.onProduce(0, 1, holdUntil(queued, do))
	r.send(batches)
	close(queued)
}
