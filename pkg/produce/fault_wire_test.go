package produce_test

import (
	"encoding/binary"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/produce"
)

func TestConnectionCut(t *testing.T) {
	for name, cut := range map[string]func(*kafkatest.Exchange){
		"before a request": (*kafkatest.Exchange).Cut, "inside a request": (*kafkatest.Exchange).CutInside,
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 3, nil)
			r.onProduce(7, 3, cut)
			r.send(100)
			r.verify(0, 0)
		})
	}
}

func TestStoredButReplyDropped(t *testing.T) {
	for inFlight := 1; inFlight <= 5; inFlight++ {
		t.Run(fmt.Sprint(inFlight, " in flight"), func(t *testing.T) {
			r := newRig(t, 1, nil)
			r.warm()
			var stored atomic.Int64
			r.onProduce(0, inFlight, func(e *kafkatest.Exchange) {
				if e.Forward(); stored.Add(1) == int64(inFlight) {
					e.Cut()
				}
			})
			r.send(20)
			r.verify(0, 0)
			if retried := r.producer.Stats().RetriedBatches; retried < int64(inFlight) {
				t.Errorf("%d batches were retried", retried)
			}
		})
	}
}

func TestNoMoreThanFiveBatchesInFlight(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) { c.Client.RequestTimeout = 300 * time.Millisecond })
	r.warm()
	var highest atomic.Int32
	unanswered := r.onProduce(0, 0, func(e *kafkatest.Exchange) {
		var batch kmsg.RecordBatch
		_ = batch.ReadFrom(e.Request.(*kmsg.ProduceRequest).Topics[0].Partitions[0].Records)
		highest.Store(max(highest.Load(), batch.FirstSequence))
	})
	r.send(20)
	kafkatest.Eventually(t, "the requests time out", func() bool { return unanswered.Fired() > 5 })
	unanswered.Lift()
	r.verify(0, 0)
	if highest.Load() != 5 {
		t.Errorf("batches up to sequence %d went out unanswered, want 5", highest.Load())
	}
}

func TestDeadlinePassesInFlight(t *testing.T) {
	for name, stored := range map[string]bool{"stored": true, "not stored": false} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1, func(c *produce.Config) { c.DeliveryTimeout = 2 * time.Second })
			r.warm()
			expired := make(chan struct{})
			r.onProduce(0, 1, func(e *kafkatest.Exchange) {
				if stored {
					e.Forward()
				}
				e.Await(expired)
				e.Cut()
			})
			r.send(8)
			r.flush()
			close(expired)
			r.send(10)
			r.verify(3, 5)
			r.wantCause(produce.Unknown, kafka.RequestTimedOut)
		})
	}
}

func TestConnectionGoesSilent(t *testing.T) {
	r := newRig(t, 1, func(c *produce.Config) { c.Client.RequestTimeout = 300 * time.Millisecond })
	r.onProduce(3, 1, func(e *kafkatest.Exchange) {
		e.Forward()
		e.Stall()
	})
	r.send(30)
	r.verify(0, 0)
}

func TestThrottleTimeIsHonoured(t *testing.T) {
	const throttle = 200 * time.Millisecond
	r := newRig(t, 1, nil)
	var throttledAt atomic.Pointer[time.Time]
	r.onProduce(0, 1, kafkatest.Edit(func(reply *kmsg.ProduceResponse) {
		reply.ThrottleMillis = int32(throttle.Milliseconds())
		throttledAt.Store(new(time.Now()))
	}))
	r.onProduce(0, 1, func(e *kafkatest.Exchange) {
		if pause := time.Since(*throttledAt.Load()); pause < throttle {
			t.Errorf("the next request came after %v", pause)
		}
		e.Pass()
	})
	r.send(5)
	r.verify(0, 0)
	if got := r.producer.Stats().Throttled; got != throttle {
		t.Errorf("throttled for %v", got)
	}
}

func TestBrokenReply(t *testing.T) {
	raw := func(change func([]byte) []byte) func(*kafkatest.Exchange) {
		return func(e *kafkatest.Exchange) {
			e.Write(change(e.Bytes(e.Forward())))
			e.Cut()
		}
	}
	for name, spoil := range map[string]func(*kafkatest.Exchange){
		"cut short": raw(func(b []byte) []byte { return b[:len(b)-9] }),
		"shorter than its fields": raw(func(b []byte) []byte {
			binary.BigEndian.PutUint32(b, uint32(len(b)-4-9))
			return b[:len(b)-9]
		}),
		"another correlation id": raw(func(b []byte) []byte { b[6]++; return b }),
		"a huge size":            raw(func(b []byte) []byte { b[0] = 0x7f; return b }),
		"a huge array":           raw(func(b []byte) []byte { b[8] = 0x7f; return b }),
		"another partition":      editAcks(func(a *ack) { a.Partition += 40 }),
		"partition left out": kafkatest.Edit(func(reply *kmsg.ProduceResponse) {
			reply.Topics[0].Partitions = nil
		}),
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1, nil)
			r.onProduce(2, 1, spoil)
			r.send(20)
			r.verify(0, 0)
		})
	}
}

func TestDoubtSurvivesALaterRefusal(t *testing.T) {
	r := newRig(t, 1, nil)
	r.onProduce(0, 1, kafkatest.LoseReply)
	r.onProduce(0, 1, refuse(kafka.TopicAuthorizationFailed))
	r.warm()
	r.send(5)
	r.verify(0, 1)
}
