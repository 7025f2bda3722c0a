package consume_test

import (
	"sync"
	"testing"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func TestEveryVersionOfFetchIsSpoken(t *testing.T) {
	r := newRig(t, 1, 3)
	r.config.Until = consume.End()
	r.config.ReadCommitted = true
	r.config.Rack = "a"
	for version := int16(4); version <= 18; version++ {
		r.Offer(kafkatest.Versions{kmsg.Fetch: version})
		r.Inject(kafkatest.Fault{
			Key: kmsg.Fetch, Do: (*kafkatest.Exchange).Pass,
			When: func(request kmsg.Request) bool { return request.GetVersion() == version },
		})
		r.wantAll(r.subscribed(), 0, 1, 2)
	}
}

func TestAServiceWithFewAndOldRequestsIsRead(t *testing.T) {
	r := newRig(t, 1, 2)
	r.Offer(kafkatest.EventHubs())
	r.config.Group = "g"
	c := r.subscribed()
	r.want(c, 0, 1)
	r.moveLeader()
	r.fill(2)
	r.want(c, 2)
	kafkatest.Must(t, c.Close(t.Context()))
	r.config.Until = consume.End()
	r.wantAll(r.subscribed(), 3)
}

func TestANewLeaderIsReadWithoutOffsetForLeaderEpoch(t *testing.T) {
	r := newRig(t, 1, 1)
	r.Offer(kafkatest.Versions{kmsg.OffsetForLeaderEpoch: kafkatest.Hidden})
	c := r.subscribed()
	r.want(c, 0)
	r.moveLeader()
	r.fill(1)
	r.want(c, 1)
}

func TestASessionNamesOnlyWhatChangedAndOutlivesItsEviction(t *testing.T) {
	r := newRig(t, 6, 1)
	isIncremental := func(request kmsg.Request) bool { return request.(*kmsg.FetchRequest).SessionEpoch > 0 }
	c := r.subscribed()
	r.want(c, 0, 0, 0, 0, 0, 0)
	idle := r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Times: 3, Do: (*kafkatest.Exchange).Pass,
		When: func(request kmsg.Request) bool {
			return isIncremental(request) && len(request.(*kmsg.FetchRequest).Topics) == 0
		}})
	kafkatest.Eventually(t, "idle fetches name no partition", func() bool { return idle.Fired() == 3 })

	for i, code := range []kafka.Error{kafka.FetchSessionIDNotFound, kafka.InvalidFetchSessionEpoch} {
		evicted := r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Times: 3, When: isIncremental,
			Do: func(e *kafkatest.Exchange) {
				reply := e.Request.ResponseKind().(*kmsg.FetchResponse)
				reply.ErrorCode = int16(code)
				e.Reply(reply)
			}})
		kafkatest.Eventually(t, "sessions are evicted", func() bool { return evicted.Fired() == 3 })
		r.fill(1)
		next := int64(i + 1)
		r.want(c, next, next, next, next, next, next)
	}
	r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: (*kafkatest.Exchange).Pass, When: func(request kmsg.Request) bool {
		return request.(*kmsg.FetchRequest).SessionEpoch == -1
	}})
	kafkatest.Must(t, c.Close(t.Context()))
}

// The table is that of Java's FetchCollector.
func TestAPartitionsErrorIsRetriedOrReportedAsInJava(t *testing.T) {
	const unknownTopicID, inconsistentTopicID kafka.Error = 100, 103
	retried := []kafka.Error{
		kafka.NotLeaderForPartition, kafka.ReplicaNotAvailable, kafka.KafkaStorageError, kafka.FencedLeaderEpoch,
		kafka.OffsetNotAvailable, kafka.UnknownTopicOrPartition, unknownTopicID, inconsistentTopicID,
		kafka.UnknownLeaderEpoch, kafka.Unknown,
	}
	reported := []kafka.Error{kafka.TopicAuthorizationFailed, kafka.InvalidMessage, kafka.UnsupportedCompressionType}

	r := newRig(t, 1, 1)
	r.config.Until = consume.End()
	var mu sync.Mutex
	var retries []error
	r.config.Client.Hooks.OnRetry = func(event client.RetryEvent) {
		mu.Lock()
		defer mu.Unlock()
		retries = append(retries, event.Err)
	}
	refuse := func(code kafka.Error) {
		r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Times: 1, When: fetchesFrom(0),
			Do: kafkatest.Edit(func(reply *kmsg.FetchResponse) {
				reply.Topics[0].Partitions[0].ErrorCode = int16(code)
				reply.Topics[0].Partitions[0].RecordBatches = nil
			})})
	}
	for _, code := range retried {
		refuse(code)
		r.wantAll(r.subscribed(), 0)
	}
	for _, code := range reported {
		refuse(code)
		r.wantError(r.subscribed(), code)
	}
	mu.Lock()
	defer mu.Unlock()
	if len(retries) != len(retried) {
		t.Errorf("the hook was told of %v", retries)
	}
}
