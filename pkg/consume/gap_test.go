package consume_test

import (
	"io"
	"testing"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/testkit/kafkatest"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// fetchesFrom selects the fetches whose first partition is at that offset.
func fetchesFrom(offset int64) func(kmsg.Request) bool {
	return func(request kmsg.Request) bool {
		topics := request.(*kmsg.FetchRequest).Topics
		return len(topics) > 0 && topics[0].Partitions[0].FetchOffset == offset
	}
}

// withhold empties every response with a batch for that offset, as a throttled remote store and a compacted tail do.
func (r *rig) withhold(offset int64) *kafkatest.Injected {
	return r.Inject(kafkatest.Fault{Key: kmsg.Fetch, Do: func(e *kafkatest.Exchange) {
		early := len(e.Request.(*kmsg.FetchRequest).Topics) > 0 && !fetchesFrom(offset)(e.Request)
		kafkatest.Edit(func(reply *kmsg.FetchResponse) {
			if len(reply.Topics) > 0 && !early {
				reply.Topics[0].Partitions[0].RecordBatches = nil
			}
		})(e)
	}})
}

// list makes the leader give that offset for one of the special times.
func (r *rig) list(time, offset int64) {
	r.Inject(kafkatest.Fault{
		Key: kmsg.ListOffsets,
		When: func(request kmsg.Request) bool {
			return request.(*kmsg.ListOffsetsRequest).Topics[0].Partitions[0].Timestamp == time
		},
		Do: kafkatest.Edit(func(reply *kmsg.ListOffsetsResponse) {
			reply.Topics[0].Partitions[0].ErrorCode = 0
			reply.Topics[0].Partitions[0].Offset = offset
		}),
	})
}

func TestGapsEmptyBatchesAndACompactedTailAreCrossed(t *testing.T) {
	r := newRig(t, 1, 20)
	r.config.Until = consume.End()
	r.serve(batch(0, 4, 1, 3), batch(5, 6))
	r.serve(batch(7, 9))
	r.serve(batch(12, 15, 12))
	r.withhold(16)
	r.list(offsets.EarliestLocal, 0)
	r.list(offsets.MaxTimestamp, 12)
	c := r.subscribed()
	r.wantAll(c, 1, 3, 12)
	if at := c.Positions()[part(0)].Offset; at != 20 {
		t.Errorf("the position is %d", at)
	}
}

func TestRecordsThatAreHeldBackAreNoGap(t *testing.T) {
	for name, evidence := range map[string]func(*rig){
		"only the remote store has them": func(r *rig) { r.list(offsets.EarliestLocal, 4) },
		"the time index knows them":      func(r *rig) { r.list(offsets.MaxTimestamp, 3) },
		"the service cannot be asked":    func(r *rig) { r.Offer(kafkatest.EventHubs()) },
		"the topic is not compacted":     func(r *rig) { r.Offer(kafkatest.Versions{kmsg.ListOffsets: 5}) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 1, 4)
			r.config.Until = consume.End()
			r.serve(batch(0, 1, 0, 1))
			evidence(r)
			held := r.withhold(2)
			c := r.subscribed()
			r.want(c, 0, 1)
			kafkatest.Eventually(t, "it has asked again and again", func() bool { return held.Fired() > 3 })
			if status := c.Status(); !status.Throttled || status.CaughtUp {
				t.Errorf("%+v", status)
			}
			held.Lift()
			r.want(c, 2, 3)
			r.wantError(c, io.EOF)
		})
	}
}

func TestAnOldBrokersCompactedTailIsCrossed(t *testing.T) {
	r := newRig(t, 1, 4)
	r.config.Until = consume.End()
	r.Offer(kafkatest.Versions{kmsg.ListOffsets: 5})
	r.Inject(kafkatest.Fault{Key: kmsg.DescribeConfigs, Do: kafkatest.Edit(func(reply *kmsg.DescribeConfigsResponse) {
		reply.Resources[0].Configs[0].Value = new("compact")
	})})
	r.serve(batch(0, 1, 0, 1))
	r.withhold(2)
	r.wantAll(r.subscribed(), 0, 1)
}
