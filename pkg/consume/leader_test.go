package consume_test

import (
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/consume"
)

func (r *rig) moveLeader() {
	kafkatest.Must(r, r.Fake.MoveTopicPartition("t", 0, r.Fake.LeaderFor("t", 0)%3+1))
}

// endEpochAt makes new leaders say that the first epoch ended at that offset.
func (r *rig) endEpochAt(offset int64) *kafkatest.Injected {
	edit := func(reply *kmsg.OffsetForLeaderEpochResponse) {
		reply.Topics[0].Partitions[0].LeaderEpoch = 0
		reply.Topics[0].Partitions[0].EndOffset = offset
	}
	return r.Inject(kafkatest.Fault{Key: kmsg.OffsetForLeaderEpoch, Do: kafkatest.Edit(edit)})
}

func TestReadingFollowsTheLeader(t *testing.T) {
	r := newRig(t, 1, 2)
	r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Times: 2, Do: kafkatest.LoseReply})
	checks := r.endEpochAt(2)
	c := r.subscribed()
	r.want(c, 0, 1)
	r.moveLeader()
	r.fill(2)
	r.want(c, 2, 3)
	if checks.Fired() != 1 || c.Stats().Truncations != 0 {
		t.Error(checks.Fired(), c.Stats())
	}
}

func TestALeaderHintIsFollowedWithoutMetadata(t *testing.T) {
	r := newRig(t, 1, 2)
	r.endEpochAt(2)
	c := r.subscribed()
	r.want(c, 0, 1)
	r.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: (*kafkatest.Exchange).Stall})
	r.moveLeader()
	r.fill(2)
	r.want(c, 2, 3)
}

func TestATruncatedLogIsReadAgainFromTheCutOrReported(t *testing.T) {
	for name, test := range map[string]struct {
		reset    consume.Position
		epochEnd int64
		want     []int64
	}{
		"from the cut":            {consume.End(), 3, []int64{3, 4}},
		"reset, without a cut":    {consume.Beginning(), -1, []int64{0, 1}},
		"reported":                {consume.Position{}, 3, nil},
		"reported, without a cut": {consume.Position{}, -1, nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1, 5)
			r.config.Reset = test.reset
			r.endEpochAt(test.epochEnd)
			c := r.consumer()
			kafkatest.Must(t, errors.Join(c.Assign(part(0)), c.Seek(consume.Beginning(), part(0))))
			r.want(c, 0, 1, 2, 3, 4)
			r.moveLeader()
			if test.want == nil {
				r.wantError(c, kafka.OffsetOutOfRange)
				return
			}
			r.want(c, test.want...)
			r.wantWarning(kafka.OffsetOutOfRange, "truncated")
		})
	}
}

func TestARackIsServedByTheNamedFollowerUntilThatExpires(t *testing.T) {
	r := newRig(t, 1, 2)
	leader := r.Fake.LeaderFor("t", 0)
	follower := leader%3 + 1
	r.Fake.SetFollowers("t", 0, []int32{follower})
	r.config.Rack = "near"
	r.config.Client.MetadataMaxAge = 50 * time.Millisecond
	r.Inject(kafkatest.Fault{
		Key: kmsg.Fetch, Times: 1,
		When: func(request kmsg.Request) bool { return request.(*kmsg.FetchRequest).Rack == "near" },
		Do: kafkatest.Edit(func(reply *kmsg.FetchResponse) {
			reply.Topics[0].Partitions[0].RecordBatches = nil
			reply.Topics[0].Partitions[0].PreferredReadReplica = follower
		}),
	})
	var atFollower, backAtLeader atomic.Bool
	r.Fake.ControlKey(kmsg.Fetch.Int16(), func(kmsg.Request) (kmsg.Response, error, bool) {
		if r.Fake.CurrentNode() == follower {
			atFollower.Store(true)
		} else if atFollower.Load() {
			backAtLeader.Store(true)
		}
		return nil, nil, false
	})
	r.want(r.subscribed(), 0, 1)
	kafkatest.Eventually(t, "the follower, and then the leader, has been asked", backAtLeader.Load)
}
