package consume_test

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// The first member stands for one that was killed: it holds all partitions, and is deaf to the rebalance.
func TestAnEmptyAssignmentIsNotTheEndUntilTheGroupHasReconciled(t *testing.T) {
	r := newRig(t, 4, 5)
	r.config.Group = "g"
	r.config.Protocol = consume.ConsumerProtocol
	r.config.AutoCommit = false
	holder := r.subscribed()
	r.want(holder, 0)

	r.config.Until = consume.End()
	asked := r.Inject(kafkatest.Fault{Key: kmsg.ConsumerGroupDescribe, Do: (*kafkatest.Exchange).Pass})
	c := r.subscribed()
	r.pollUntil(c, "it has asked about the group", func(error) bool { return asked.Fired() > 2 })
	kafkatest.Must(t, holder.Close(t.Context()))
	if records, err := r.read(c, 21); len(records) != 20 || !errors.Is(err, io.EOF) {
		t.Errorf("got %d records and %v", len(records), err)
	}
}

func TestMoreMembersThanPartitionsAllReachTheEnd(t *testing.T) {
	inEachKindOfGroup(t, func(r *rig) {
		d := kafkatest.NewDeliveries(r)
		r.config.Until = consume.End()
		var members []*kafkatest.Reader
		for range 5 {
			members = append(members, d.Join(r.config, "t"))
		}
		for _, member := range members {
			kafkatest.Eventually(r, "a member has ended", member.Ended)
			if err := member.Stop(); !errors.Is(err, io.EOF) {
				r.Error(err)
			}
		}
		if distinct, _ := d.Counts(); distinct != 400 {
			r.Errorf("%d records were delivered", distinct)
		}
	})
}

func TestARefusedAutomaticCommitIsAWarningAndFailsClose(t *testing.T) {
	r := newRig(t, 1, 2)
	r.config.Group = "g"
	refused := r.Inject(kafkatest.Fault{Key: kmsg.OffsetCommit, Do: kafkatest.Edit(func(reply *kmsg.OffsetCommitResponse) {
		reply.Topics[0].Partitions[0].ErrorCode = int16(kafka.GroupAuthorizationFailed)
	})})
	c := r.subscribed()
	r.want(c, 0, 1)
	r.pollUntil(c, "commits are refused", func(error) bool { return refused.Fired() > 2 })
	if err := c.Close(t.Context()); !errors.Is(err, kafka.GroupAuthorizationFailed) {
		t.Error(err)
	}
	r.wantWarning(kafka.GroupAuthorizationFailed, "automatic commit")
}

// slowMember has read two of four records, committed none, and lost its place for being slow.
func slowMember(t *testing.T) (*rig, *consume.Consumer) {
	r := newRig(t, 1, 4)
	r.config.Group = "g"
	r.config.MaxPollInterval = 200 * time.Millisecond
	r.config.AutoCommitInterval = time.Hour
	c := r.subscribed()
	r.want(c, 0, 1)
	kafkatest.Eventually(t, "it has left the group", func() bool { return len(c.Assignment()) == 0 })
	return r, c
}

func TestASlowReaderIsToldOfItsLossAndGetsEachRecordOnce(t *testing.T) {
	r, c := slowMember(t)
	r.want(c, 2, 3)
	r.wantWarning(consume.ErrMembershipLost, "max.poll.interval.ms")
}

func TestCloseFailsIfALossLeftRecordsUncommitted(t *testing.T) {
	_, c := slowMember(t)
	if err := c.Close(t.Context()); !errors.Is(err, consume.ErrMembershipLost) {
		t.Error(err)
	}
}

func TestAnIllegalGenerationKeepsTheMemberID(t *testing.T) {
	r := newRig(t, 1, 1)
	r.config.Group = "g"
	c := r.subscribed()
	r.want(c, 0)
	before := c.Member()
	var newcomers atomic.Int32
	joins := r.Inject(kafkatest.Fault{Key: kmsg.JoinGroup, Do: func(e *kafkatest.Exchange) {
		if e.Request.(*kmsg.JoinGroupRequest).MemberID != before.ID {
			newcomers.Add(1)
		}
		e.Pass()
	}})
	r.Inject(kafkatest.Fault{Key: kmsg.Heartbeat, Times: 1, Do: kafkatest.Edit(func(reply *kmsg.HeartbeatResponse) {
		reply.ErrorCode = int16(kafka.IllegalGeneration)
	})})
	r.pollUntil(c, "it is back", func(error) bool { return joins.Fired() > 0 && len(c.Assignment()) == 1 })
	if newcomers.Load() > 0 {
		t.Error("it joined under another id")
	}
}

func TestRebalancesReachTheHookAndTheLogger(t *testing.T) {
	r := newRig(t, 1, 1)
	r.config.Group = "g"
	var events []client.RebalanceEvent
	var log bytes.Buffer
	r.config.Client.Hooks.OnRebalance = func(event client.RebalanceEvent) { events = append(events, event) }
	r.config.Client.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	c := r.subscribed()
	r.want(c, 0)
	kafkatest.Must(t, c.Close(t.Context()))
	only := []client.TopicPartition{part(0)}
	if len(events) != 2 || !slices.Equal(events[0].Assigned, only) || !slices.Equal(events[1].Revoked, only) {
		t.Errorf("%+v", events)
	}
	if strings.Count(log.String(), "msg=rebalance") != 2 {
		t.Error(log.String())
	}
}

func TestMembersGetThePartitionsOfTheirOwnRack(t *testing.T) {
	r := newRig(t, 2, 0)
	r.config.Group = "g"
	r.config.Assignors = []assign.Assignor{assign.Range()}
	// Without racks the static id that sorts first would get partition 0.
	racks := map[string]int32{"a": 1, "b": 0}
	r.Inject(kafkatest.Fault{Key: kmsg.Metadata, Do: kafkatest.Edit(func(reply *kmsg.MetadataResponse) {
		for i := range reply.Brokers {
			reply.Brokers[i].Rack = new(map[int32]string{1: "b", 2: "a", 3: "c"}[reply.Brokers[i].NodeID])
		}
		for _, topic := range reply.Topics {
			for i := range topic.Partitions {
				topic.Partitions[i].Replicas = []int32{topic.Partitions[i].Partition + 1}
			}
		}
	})})
	members := map[string]*consume.Consumer{}
	for rack := range racks {
		r.config.Rack = rack
		r.config.InstanceID = rack
		members[rack] = r.subscribed()
	}
	r.pollUntil(members["a"], "each has one partition", func(error) bool {
		r.pollUntil(members["b"], "the other has polled", func(error) bool { return true })
		return len(members["a"].Assignment()) == 1 && len(members["b"].Assignment()) == 1
	})
	for rack, id := range racks {
		if got := members[rack].Assignment(); got[0] != part(id) {
			t.Errorf("rack %s has %v", rack, got)
		}
	}
}
