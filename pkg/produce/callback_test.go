package produce_test

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestACallbackMaySendWhileTheBufferIsFull(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) {
		c.BufferMemory = 4096
		c.MaxBlock = time.Hour
	})
	record := produce.Record{Topic: topic, Value: make([]byte, 900)}
	var echoes sync.WaitGroup
	for range 50 {
		echoes.Add(1)
		kafkatest.Must(t, r.producer.Send(r.ctx, record, func(produce.Result) {
			if err := r.producer.Send(r.ctx, record, func(produce.Result) { echoes.Done() }); err != nil {
				t.Error(err)
				echoes.Done()
			}
		}))
	}
	echoes.Wait()
	if stats := r.producer.Stats(); stats.AcknowledgedRecords != 100 {
		t.Errorf("%+v", stats)
	}
}

func TestRetriesReachTheHook(t *testing.T) {
	var seen atomic.Pointer[client.RetryEvent]
	r := newRig(t, 1, func(c *produce.Config) {
		c.Client.Hooks.OnRetry = func(e client.RetryEvent) { seen.Store(&e) }
	})
	r.warm()
	r.onProduce(0, 1, refuse(kafka.NotEnoughReplicas))
	r.warm()
	r.verify(0, 0)
	if e := seen.Load(); e == nil || e.Operation != "produce to t-0" || !errors.Is(e.Err, kafka.NotEnoughReplicas) {
		t.Errorf("%+v", e)
	}
}

func TestATimeoutUnderAQuotaNamesIt(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) { c.DeliveryTimeout = time.Second })
	r.onProduce(0, 1, kafkatest.Edit(func(reply *kmsg.ProduceResponse) { reply.ThrottleMillis = 600_000 }))
	r.warm()
	_, err := r.producer.SendSync(r.ctx, produce.Record{Topic: topic})
	r.wantAdvice(err, produce.ErrRetriable, kafka.RequestTimedOut)
	if !strings.Contains(err.Error(), "a quota is the limit") || r.producer.Stats().ThrottledRequests != 1 {
		t.Errorf("got %v, with %+v", err, r.producer.Stats())
	}
}
