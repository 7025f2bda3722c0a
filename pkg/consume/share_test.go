package consume_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// shareRig is a rig with the share group "s", which starts at the beginning.
type shareRig struct {
	*rig
	share    consume.ShareConfig
	outcomes []consume.Acknowledgement
}

func newShareRig(t *testing.T, partitions int32, recordsEach int) *shareRig {
	r := &shareRig{rig: newRig(t, partitions, recordsEach), share: consume.DefaultShareConfig()}
	r.Fake.SetGroupConfigs("s", map[string]string{"share.auto.offset.reset": "earliest"})
	r.share.Client = r.config.Client
	r.share.Group = "s"
	r.share.FetchMaxWait = 20 * time.Millisecond
	r.share.OnAcknowledged = func(runs []consume.Acknowledgement) { r.outcomes = append(r.outcomes, runs...) }
	return r
}

func (r *shareRig) member() *consume.ShareConsumer {
	r.Helper()
	c, err := consume.NewShareConsumer(r.share)
	kafkatest.Must(r, err)
	ctx := kafkatest.Context(r)
	r.Cleanup(func() { _ = c.Close(ctx) })
	kafkatest.Must(r, c.Subscribe("t"))
	return c
}

// poll wants one Poll to return the records with those offsets.
func (r *shareRig) poll(c *consume.ShareConsumer, offsets ...int64) []consume.Record {
	r.Helper()
	records, err := c.Poll(kafkatest.Context(r))
	if err != nil || !slices.Equal(offsetsOf(records), offsets) {
		r.Fatalf("got %v and %v, want %v", offsetsOf(records), err, offsets)
	}
	return records
}

// wantNothing polls until the consumer has caught up.
func (r *shareRig) wantNothing(c *consume.ShareConsumer) {
	r.Helper()
	kafkatest.Eventually(r, "it has caught up", func() bool {
		ctx, cancel := context.WithTimeout(r.Context(), 10*time.Millisecond)
		defer cancel()
		if records, err := c.Poll(ctx); !errors.Is(err, context.DeadlineExceeded) {
			r.Fatalf("got %v and %v", offsetsOf(records), err)
		}
		return c.Status().CaughtUp
	})
}

func TestTheNextPollAcceptsAndCloseReleases(t *testing.T) {
	r := newShareRig(t, 1, 5)
	r.share.MaxPollRecords = 2
	c := r.member()
	r.poll(c, 0, 1)
	r.poll(c, 2, 3)
	kafkatest.Must(t, c.Close(t.Context()))
	want := consume.Acknowledgement{TopicPartition: part(0), FirstOffset: 0, LastOffset: 1, Type: consume.Accept}
	if !slices.Equal(r.outcomes, []consume.Acknowledgement{want}) {
		t.Errorf("%+v", r.outcomes)
	}

	r.share.MaxPollRecords = 10
	c = r.member()
	if records := r.poll(c, 2, 3, 4); records[0].DeliveryCount != 2 {
		t.Errorf("%+v", records[0])
	}
	kafkatest.Must(t, c.Commit(t.Context()))
	kafkatest.Must(t, c.Close(t.Context()))
	r.wantNothing(r.member())
}

func TestEachTypeOfAcknowledgementHasItsEffect(t *testing.T) {
	r := newShareRig(t, 1, 4)
	r.share.Explicit = true
	c := r.member()
	records := r.poll(c, 0, 1, 2, 3)
	if _, err := c.Poll(t.Context()); err == nil || !strings.Contains(err.Error(), "must be acknowledged") {
		t.Error(err)
	}
	for i, as := range []consume.AcknowledgeType{consume.Accept, consume.Release, consume.Reject, consume.Renew} {
		kafkatest.Must(t, c.Acknowledge(records[i], as))
	}
	if c.Acknowledge(records[0], consume.Release) == nil || c.Acknowledge(consume.Record{}, consume.Accept) == nil {
		t.Error("a record was acknowledged twice, or without being polled")
	}
	for deliveries, offset := range []int64{3, 1} {
		again := r.poll(c, offset)[0]
		if int(again.DeliveryCount) != deliveries+1 || string(again.Value) != string(rune('0'+offset)) {
			t.Errorf("%+v", again)
		}
		kafkatest.Must(t, c.Acknowledge(again, consume.Accept))
	}
	kafkatest.Must(t, c.Commit(t.Context()))
	r.wantNothing(c)
}

func TestMembersShareEveryRecordOnceThroughLeaderChanges(t *testing.T) {
	r := newShareRig(t, 3, 0)
	r.share.MaxPollRecords = 7
	members := []*consume.ShareConsumer{r.member(), r.member()}
	seen := map[[2]int64]int{}
	for round := 1; round <= 3; round++ {
		r.fill(50)
		kafkatest.Eventually(t, "all is delivered", func() bool {
			for _, c := range members {
				ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
				for records, err := c.Poll(ctx); err == nil; records, err = c.Poll(ctx) {
					for _, record := range records {
						seen[[2]int64{int64(record.Partition), record.Offset}]++
					}
				}
				cancel()
				kafkatest.Must(t, c.Commit(t.Context()))
			}
			return len(seen) == 150*round
		})
		r.moveLeader()
	}
	for place, times := range seen {
		if times != 1 {
			t.Errorf("%v was delivered %d times", place, times)
		}
	}
}

func TestPollAtMostAcquiresNoMoreFromAllBrokersTogether(t *testing.T) {
	r := newShareRig(t, 3, 2)
	for range 6 {
		c := r.member()
		records, err := c.PollAtMost(kafkatest.Context(t), 1)
		if err != nil || len(records) != 1 || records[0].DeliveryCount != 1 {
			t.Fatalf("got %+v and %v", records, err)
		}
		kafkatest.Must(t, c.Commit(t.Context()))
		kafkatest.Must(t, c.Close(t.Context()))
	}
}

func TestMarkersAreAcknowledgedAsGaps(t *testing.T) {
	r := newShareRig(t, 1, 0)
	peer := kafkatest.Peer(t, r.brokers, kgo.TransactionalID("x"))
	for range 2 {
		kafkatest.Must(t, peer.BeginTransaction())
		kafkatest.Must(t, peer.ProduceSync(t.Context(), kafkatest.Record("t", "v")).FirstErr())
		kafkatest.Must(t, peer.EndTransaction(t.Context(), kgo.TryCommit))
	}
	c := r.member()
	r.poll(c, 0, 2)
	r.wantNothing(c)
	r.fill(1)
	r.poll(c, 4) // The broker is asked only once all that it gave is acknowledged.
}

func TestAnAcknowledgementThatFailsIsReportedAndItsRecordsComeAgain(t *testing.T) {
	const invalidRecordState kafka.Error = 121
	r := newShareRig(t, 1, 2)
	c := r.member()
	r.poll(c, 0, 1)
	r.Inject(kafkatest.Fault{Key: kmsg.ShareAcknowledge, Times: 1, Do: (*kafkatest.Exchange).Cut})
	if err := c.Commit(t.Context()); !client.Retriable(err) || len(r.outcomes) != 1 || r.outcomes[0].Err == nil {
		t.Errorf("got %v and %+v", err, r.outcomes)
	}
	records := r.poll(c, 0, 1)
	kafkatest.Must(t, c.Acknowledge(records[0], consume.Accept))
	expired := func(reply *kmsg.ShareAcknowledgeResponse) {
		reply.Topics[0].Partitions[0].ErrorCode = int16(invalidRecordState)
	}
	r.Inject(kafkatest.Fault{Key: kmsg.ShareAcknowledge, Times: 1, Do: kafkatest.Edit(expired)})
	if err := c.Close(t.Context()); !errors.Is(err, invalidRecordState) {
		t.Error(err)
	}
}

func TestACorruptBatchIsReleasedNotAccepted(t *testing.T) {
	r := newShareRig(t, 1, 2)
	r.Inject(kafkatest.Fault{Key: kmsg.ShareFetch, Times: 1, Do: kafkatest.Edit(func(reply *kmsg.ShareFetchResponse) {
		records := reply.Topics[0].Partitions[0].Records
		records[len(records)-1]++
	})})
	c := r.member()
	if _, err := c.Poll(kafkatest.Context(t)); !errors.Is(err, kafka.InvalidMessage) {
		t.Fatal(err)
	}
	r.poll(c, 0, 1)
}

func TestAShareMemberJoinsAgainAfterItIsExpelledOrNeglected(t *testing.T) {
	r := newShareRig(t, 1, 1)
	r.share.MaxPollInterval = 500 * time.Millisecond
	isLeave := func(request kmsg.Request) bool { return request.(*kmsg.ShareGroupHeartbeatRequest).MemberEpoch < 0 }
	left := r.Inject(kafkatest.Fault{Key: kmsg.ShareGroupHeartbeat, When: isLeave, Do: (*kafkatest.Exchange).Pass})
	expel := func(reply *kmsg.ShareGroupHeartbeatResponse) { reply.ErrorCode = int16(kafka.UnknownMemberId) }
	r.Inject(kafkatest.Fault{Key: kmsg.ShareGroupHeartbeat, Times: 1, Do: kafkatest.Edit(expel)})
	c := r.member()
	r.poll(c, 0)
	kafkatest.Must(t, c.Commit(t.Context()))
	kafkatest.Eventually(t, "it has left", func() bool { return left.Fired() > 0 })
	r.fill(1)
	r.poll(c, 1)
}

func TestWhatAShareConsumerCannotDoIsNamed(t *testing.T) {
	r := newShareRig(t, 1, 1)
	r.Offer(kafkatest.Versions{kmsg.ShareGroupHeartbeat: kafkatest.Hidden})
	if _, err := r.member().Poll(kafkatest.Context(t)); err == nil || !strings.Contains(err.Error(), "Kafka 4.1") {
		t.Error(err)
	}
	for key, value := range map[string]string{
		"auto.offset.reset": "earliest", "session.timeout.ms": "10000", "share.acknowledgement.mode": "lazy",
	} {
		_, err := consume.ShareConfigFromProperties(client.Properties{key: value})
		if err == nil || !strings.Contains(err.Error(), key) {
			t.Error(key, err)
		}
	}
}
