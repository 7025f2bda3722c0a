package consume

import (
	"errors"
	"math"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// gap is a stretch of a log for which a broker sent nothing. Either compaction has left no batch there, or the
// broker holds the records back, as it does without any error when its remote store is slow or throttled.
type gap struct {
	part     *partition
	version  int
	topicID  client.TopicID
	leader   offsets.Leader
	from, to int64
}

// noteLogEnds gives each partition of a response its log's end, also those that a session leaves out as unchanged.
// It returns the stretches that need explaining. Those come only from a response that is empty as a whole, since
// one partition's records may leave no room for another's.
func (f *fetcher) noteLogEnds(empty bool) (withheld []gap) {
	now := time.Now()
	for _, entry := range f.session.entries {
		part := entry.asked
		if !entry.current() || entry.failed || part.source != f {
			continue
		}
		part.trouble = nil
		part.disowned = false
		part.responded = true
		part.logEnd = entry.logEnd
		reach := min(part.logEnd, part.end)
		part.withheld = empty && part.fetchFrom < reach && part.gapTo < reach
		endsEarly := empty && part.end != math.MaxInt64 && part.logEnd < part.end
		if part.withheld || endsEarly || part.leader != f {
			f.stir() // These need another look, even if the broker has nothing new to say.
		}

		switch {
		case part.leader != f && (endsEarly || now.After(part.followerUntil)):
			part.setSource(part.leader) // The leader may name a follower that is nearer or less behind.
		case endsEarly && part.endEpoch != part.leaderEpoch && part.position.Offset == part.fetchFrom:
			part.end = unknownEnd // A new leader may have a shorter log.
			f.restart(part)
		case part.withheld && part.leader != nil:
			withheld = append(withheld, gap{
				part: part, version: part.version, topicID: part.topicID, leader: part.currentLeader(),
				from: part.fetchFrom, to: reach,
			})
		}
	}
	return withheld
}

// passGaps reports whether any of the stretches has proved to be without batches. A read to an end moves past those.
func (f *fetcher) passGaps(suspects []gap) bool {
	proved := f.proveGaps(suspects)
	f.mu.Lock()
	defer f.mu.Unlock()
	var skips []chunk
	for _, g := range proved {
		if g.part.version != g.version {
			continue
		}
		g.part.gapTo = g.to
		g.part.withheld = false
		if g.to == g.part.end {
			g.part.stopped = true
			skips = append(skips, chunk{partition: g.part, version: g.version, skipTo: g.to})
		}
	}
	if len(skips) > 0 {
		f.fetched = append(f.fetched, &fetch{chunks: skips})
		f.wantPoll.Raise()
	}
	return len(proved) > 0
}

// proveGaps returns the stretches for which the leader gives all of this evidence:
//   - The stretch is on its own disk. From there Kafka always sends a lone partition's next batch, if it has one.
//   - Its time index knows no record in the stretch.
//   - It does serve the partition's first record, if there is one, and right after that nothing from the stretch.
//
// A broker that is too old for the first two must show instead that the topic is compacted.
func (c *Consumer) proveGaps(suspects []gap) (proved []gap) {
	outside := func(g gap, offset int64) bool { return offset < g.from || offset >= g.to }
	suspects, _ = c.keepGaps(suspects, offsets.EarliestLocal, func(g gap, start int64) bool { return start <= g.from })
	suspects, _ = c.keepGaps(suspects, offsets.MaxTimestamp, outside)
	suspects, firsts := c.keepGaps(suspects, 0, outside)

	for _, g := range suspects {
		first := firsts[g.part.TopicPartition]
		if first.Err == nil && first.Value.Offset >= 0 && first.Value.Offset < g.from {
			control, ok := c.probe(g, first.Value.Offset)
			if !ok || len(control.Records) == 0 {
				continue
			}
		}
		fetched, ok := c.probe(g, g.from)
		if ok && len(fetched.Records) == 0 && fetched.End >= g.to {
			proved = append(proved, g)
		}
	}
	return proved
}

// keepGaps lists each partition's offset at a time, and keeps the gaps that fit it.
func (c *Consumer) keepGaps(gaps []gap, at int64, fits func(gap, int64) bool) (kept []gap, found offsets.Results) {
	leaders := offsets.Leaders{}
	for _, g := range gaps {
		leaders[g.part.TopicPartition] = g.leader
	}
	found = leaders.List(c.lifetime, c.client, offsets.Query{Time: at})
	for _, g := range gaps {
		outcome := found[g.part.TopicPartition]
		tooOld := errors.Is(outcome.Err, client.ErrUnsupported)
		if outcome.Err == nil && fits(g, outcome.Value.Offset) || tooOld && c.isCompacted(g.part.Topic) {
			kept = append(kept, g)
		}
	}
	return kept, found
}

// isCompacted is false if the cluster does not say.
func (c *Consumer) isCompacted(topic string) bool {
	request := wire.Kmsg{Request: &kmsg.DescribeConfigsRequest{Resources: []kmsg.DescribeConfigsRequestResource{{
		ResourceType: kmsg.ConfigResourceTypeTopic, ResourceName: topic, ConfigNames: []string{"cleanup.policy"},
	}}}}
	response, err := wire.CallKmsg[*kmsg.DescribeConfigsResponse](c.lifetime, c.client, client.AnyBroker(), request)
	if err != nil || len(response.Resources) != 1 || len(response.Resources[0].Configs) != 1 {
		return false
	}
	return strings.Contains(wire.Text(response.Resources[0].Configs[0].Value), "compact")
}

// probe fetches at most one batch of a lone partition from its leader, and reports whether the leader read its log.
func (c *Consumer) probe(g gap, offset int64) (wire.FetchedPartition, bool) {
	request := &wire.Fetch{
		MaxBytes: 1, PartitionBytes: 1, ReadCommitted: c.config.ReadCommitted,
		ByTopicID: g.topicID != client.TopicID{}, Session: wire.FetchSession{Epoch: wire.FinalEpoch},
		Partitions: []wire.FetchPartition{{
			Topic: g.part.Topic, TopicID: g.topicID, Partition: g.part.Partition,
			LeaderEpoch: g.leader.Epoch, Offset: offset,
		}},
	}
	if _, err := c.client.RoundTrip(c.lifetime, client.BrokerID(g.leader.ID), request); err != nil {
		return wire.FetchedPartition{}, false
	}
	response := &request.Response
	if response.Code != 0 || response.Throttle > 0 || len(response.Partitions) != 1 {
		return wire.FetchedPartition{}, false
	}
	fetched := response.Partitions[0]
	return fetched, fetched.Code == 0 && fetched.PreferredReplica < 0
}
