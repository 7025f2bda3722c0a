package consume_test

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// pollUntil polls briefly, again and again, until the condition holds of a poll's error. No record may come.
func (r *rig) pollUntil(c *consume.Consumer, what string, holds func(error) bool) {
	r.Helper()
	kafkatest.Eventually(r, what, func() bool {
		ctx, cancel := context.WithTimeout(r.Context(), 5*time.Millisecond)
		defer cancel()
		records, err := c.Poll(ctx)
		if len(records) > 0 || err != nil && !errors.Is(err, context.DeadlineExceeded) {
			r.Fatalf("got %v and %v", offsetsOf(records), err)
		}
		return holds(err)
	})
}

func TestAConsumerWithNothingToReadHasCaughtUp(t *testing.T) {
	r := newRig(t, 2, 1)
	r.config.Group = "g"
	joining := make(chan struct{})
	r.Inject(kafkatest.Fault{Key: kmsg.JoinGroup, Do: func(e *kafkatest.Exchange) {
		e.Await(joining)
		e.Pass()
	}})
	c := r.subscribed()
	r.pollUntil(c, "it waits for the group", func(err error) bool { return errors.Is(err, kafka.GroupLoadInProgress) })
	if status := c.Status(); status.CaughtUp || !status.AssignedAt.IsZero() {
		t.Errorf("before the assignment: %+v", status)
	}
	close(joining)
	r.want(c, 0, 0)
	r.pollUntil(c, "it has caught up", func(err error) bool { return c.Status().CaughtUp && !client.Retriable(err) })
}

// An idle consumer does not look at its partitions, so whatever can happen to one must end that.
func TestAnIdleConsumerNoticesEveryChange(t *testing.T) {
	r := newRig(t, 2, 1)
	c := r.subscribed()
	r.want(c, 0, 0)
	settle := func() {
		t.Helper()
		enough := c.Stats().Fetches + 6
		r.pollUntil(c, "it is idle", func(error) bool { return c.Status().CaughtUp && c.Stats().Fetches > enough })
	}
	settle()
	kafkatest.Fill(t, r.brokers, "t", 1, 1)
	kafkatest.Eventually(t, "it knows of the record", func() bool { return !c.Status().CaughtUp })
	r.want(c, 1)
	settle()
	kafkatest.Must(t, c.Seek(consume.AtOffset(0), part(1)))
	r.want(c, 0)
	settle()
	kafkatest.Must(t, c.Pause(part(0)))
	kafkatest.Fill(t, r.brokers, "t", 1, 1)
	settle()
	kafkatest.Must(t, c.Resume(part(0)))
	r.want(c, 2)
	settle()
	r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: (*kafkatest.Exchange).Stall})
	kafkatest.Eventually(t, "it misses a response", func() bool { return c.Status().Trouble != nil })
}

func TestAPartitionWithoutALeaderIsNotSilence(t *testing.T) {
	for _, until := range []consume.Position{{}, consume.End()} {
		r := newRig(t, 1, 1)
		r.config.Until = until
		leaderless := r.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
			for _, topic := range reply.Topics {
				topic.Partitions[0].Leader = -1
				topic.Partitions[0].ErrorCode = int16(kafka.LeaderNotAvailable)
			}
		})})
		c := r.subscribed()
		r.pollUntil(c, "it names the partition", func(err error) bool {
			return errors.Is(err, kafka.LeaderNotAvailable) && strings.Contains(err.Error(), "t-0")
		})
		if status := c.Status(); status.CaughtUp || !errors.Is(status.Trouble, kafka.LeaderNotAvailable) {
			t.Errorf("%+v", status)
		}
		leaderless.Lift()
		r.want(c, 0)
	}
}

func TestALeaderThatCannotBeReachedIsNotSilence(t *testing.T) {
	r := newRig(t, 1, 1)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)
	kafkatest.Must(t, listener.Close())
	r.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
		for i := range reply.Brokers {
			reply.Brokers[i].Port = int32(listener.Addr().(*net.TCPAddr).Port)
		}
	})})
	for _, start := range []consume.Position{consume.Beginning(), consume.AtOffset(0)} {
		c := r.consumer()
		kafkatest.Must(t, c.Assign(part(0)))
		kafkatest.Must(t, c.Seek(start, part(0)))
		r.pollUntil(c, "it names the listener", func(err error) bool {
			return err != nil && strings.Contains(err.Error(), "advertised.listeners")
		})
		if status := c.Status(); status.CaughtUp || status.Trouble == nil {
			t.Errorf("%+v", status)
		}
	}
}

func TestAQuotaIsNeitherTheEndNorAFailure(t *testing.T) {
	r := newRig(t, 1, 3)
	r.config.Until = consume.End()
	throttled := r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: func(e *kafkatest.Exchange) {
		reply := e.Request.ResponseKind().(*kmsg.FetchResponse)
		reply.ThrottleMillis = 5
		e.Reply(reply)
	}})
	c := r.subscribed()
	r.pollUntil(c, "it names the quota", func(err error) bool {
		return errors.Is(err, kafka.ThrottlingQuotaExceeded) && throttled.Fired() > 2
	})
	if status := c.Status(); !status.Throttled || status.CaughtUp || status.Trouble != nil {
		t.Errorf("%+v", status)
	}
	throttled.Lift()
	r.wantAll(c, 0, 1, 2)
}

func TestAPatternThatACLsMayHaveEmptiedDoesNotEnd(t *testing.T) {
	r := newRig(t, 1, 1)
	r.config.Until = consume.End()
	r.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: func(e *kafkatest.Exchange) {
		kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
			reply.Topics = nil
			for _, asked := range e.Request.(*kmsg.MetadataRequest).Topics {
				denied := kmsg.MetadataResponseTopic{Topic: asked.Topic, ErrorCode: int16(kafka.TopicAuthorizationFailed)}
				reply.Topics = append(reply.Topics, denied)
			}
		})(e)
	}})
	c := r.consumer()
	kafkatest.Must(t, c.SubscribeMatching(func(string) bool { return true }))
	r.wantError(c, kafka.TopicAuthorizationFailed)
}
