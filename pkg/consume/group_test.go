package consume_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// inEachKindOfGroup gives the test a rig of 4 partitions with 100 records each.
func inEachKindOfGroup(t *testing.T, test func(*rig)) {
	for _, assignor := range []assign.Assignor{
		assign.Range(), assign.RoundRobin(), assign.Sticky(), assign.CooperativeSticky(), {Name: "kip-848"},
	} {
		t.Run(assignor.Name, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, 4, 100)
			r.config.Group = "g"
			r.config.Assignors = []assign.Assignor{assignor}
			r.config.MaxPollRecords = 7
			if assignor.Assign == nil {
				r.config.Protocol = consume.ConsumerProtocol
				r.config.Assignors = nil
			}
			test(r)
		})
	}
}

// churn has a member join and leave while records come, and returns how many were repeated.
func (r *rig) churn(meanwhile func()) (repeats int) {
	d := kafkatest.NewDeliveries(r)
	first := d.Join(r.config, "t")
	first.AwaitShare(4)
	second := d.Join(r.config, "t")
	r.fill(100)
	second.AwaitShare(2)
	first.AwaitShare(2)
	meanwhile()
	r.fill(100)
	kafkatest.Must(r, first.Stop())
	second.AwaitShare(4)
	r.fill(100)
	d.Await(1600)
	kafkatest.Must(r, second.Stop())
	if r.committed(3) != 400 {
		r.Errorf("committed %d", r.committed(3))
	}
	_, repeats = d.Counts()
	return repeats
}

func TestMembersJoinAndLeaveWithoutLossOrRepeat(t *testing.T) {
	inEachKindOfGroup(t, func(r *rig) {
		if repeats := r.churn(func() {}); repeats > 0 {
			r.Errorf("%d repeats", repeats)
		}
	})
}

func TestLostRepliesOfTheCoordinator(t *testing.T) {
	inEachKindOfGroup(t, func(r *rig) {
		keys := []kmsg.Key{kmsg.JoinGroup, kmsg.SyncGroup, kmsg.Heartbeat, kmsg.OffsetCommit, kmsg.OffsetFetch}
		if r.config.Protocol == consume.ConsumerProtocol {
			keys = []kmsg.Key{kmsg.ConsumerGroupHeartbeat, kmsg.OffsetCommit, kmsg.OffsetFetch}
		}
		for _, key := range keys {
			r.Inject(kafkatest.Fault{Key: key, After: 1, Times: 1, Do: kafkatest.LoseReply})
			r.Inject(kafkatest.Fault{Key: key, After: 1, Times: 1, Do: kafkatest.LoseReply})
		}
		r.churn(func() {})
	})
}

func TestACoordinatorThatLoadsAndMoves(t *testing.T) {
	inEachKindOfGroup(t, func(r *rig) {
		unavailable := func(reply *kmsg.FindCoordinatorResponse) {
			reply.Coordinators[0].ErrorCode = int16(kafka.GroupCoordinatorNotAvailable)
		}
		r.Inject(kafkatest.Fault{Key: kmsg.FindCoordinator, Times: 2, Do: kafkatest.Edit(unavailable)})
		r.Inject(kafkatest.Fault{Key: kmsg.OffsetFetch, Times: 2, Do: kafkatest.Edit(func(reply *kmsg.OffsetFetchResponse) {
			reply.Groups[0].ErrorCode = int16(kafka.GroupLoadInProgress)
			reply.Groups[0].Topics = nil
		})})
		r.churn(func() {
			for was := r.Fake.CoordinatorFor("g"); r.Fake.CoordinatorFor("g") == was; {
				r.Fake.RehashCoordinators()
			}
		})
	})
}

func TestAFailedLookUpIsNeverTakenForNoCommit(t *testing.T) {
	r := newRig(t, 1, 5)
	r.config.Group = "g"
	kafkatest.JoinAndCommit(t, r.brokers, "g", "t", false, 3).Close()
	for _, spoil := range []func(*kmsg.OffsetFetchResponseGroup){
		func(group *kmsg.OffsetFetchResponseGroup) { group.Topics = nil },
		func(group *kmsg.OffsetFetchResponseGroup) {
			group.Topics[0].Partitions[0].Offset = -1
			group.Topics[0].Partitions[0].ErrorCode = int16(kafka.UnstableOffsetCommit)
		},
		func(group *kmsg.OffsetFetchResponseGroup) {
			group.Topics[0].Partitions[0].Offset = -1
			group.Topics[0].Partitions[0].ErrorCode = int16(kafka.TopicAuthorizationFailed)
		},
	} {
		edit := func(reply *kmsg.OffsetFetchResponse) { spoil(&reply.Groups[0]) }
		r.Inject(kafkatest.Fault{Key: kmsg.OffsetFetch, Times: 1, Do: kafkatest.Edit(edit)})
	}
	c := r.subscribed()
	r.wantError(c, kafka.TopicAuthorizationFailed)
	kafkatest.Must(t, c.Resume(part(0)))
	r.want(c, 3, 4)
}

func TestAMemberThatStopsPollingLosesItsPartitions(t *testing.T) {
	inEachKindOfGroup(t, func(r *rig) {
		others := r.config
		var lost []client.TopicPartition
		r.config.MaxPollInterval = 500 * time.Millisecond
		r.config.AutoCommit = false
		r.config.OnLost = func(_ context.Context, partitions []client.TopicPartition) { lost = partitions }
		c := r.subscribed()
		r.want(c, 0)
		positions := c.Positions()
		kafkatest.NewDeliveries(r).Join(others, "t").AwaitShare(4)

		if err := c.CommitOffsets(r.Context(), positions); !errors.Is(err, consume.ErrNotAssigned) {
			r.Error(err)
		}
		if records, err := c.Poll(r.Context()); len(records) > 0 || err != nil || len(lost) != 4 {
			r.Error(records, err, lost)
		}
		kafkatest.Eventually(r, "it is back", func() bool {
			_, err := c.Poll(kafkatest.Context(r))
			return err == nil && len(c.Assignment()) == 2
		})
	})
}

func TestAddedPartitionsAreSharedOut(t *testing.T) {
	inEachKindOfGroup(t, func(r *rig) {
		r.config.Client.MetadataMaxAge = 5 * time.Millisecond
		member := kafkatest.NewDeliveries(r).Join(r.config, "t")
		member.AwaitShare(4)
		kafkatest.Must(r, kafkatest.Admin(r, r.brokers).GrowTopics(r.Context(), admin.Growth{Partitions: 6}, "t").Err())
		member.AwaitShare(6)
	})
}

func TestAGroupReadsToTheEnd(t *testing.T) {
	inEachKindOfGroup(t, func(r *rig) {
		r.config.Until = consume.End()
		for _, want := range []int{400, 0} {
			c := r.subscribed()
			records, _ := r.read(c, 1000)
			kafkatest.Must(r, c.Close(r.Context()))
			if len(records) != want {
				r.Errorf("got %d records, want %d", len(records), want)
			}
		}
	})
}
