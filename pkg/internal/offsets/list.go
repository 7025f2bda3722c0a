// Package offsets looks up positions in partitions, and reads and writes the offsets of groups.
package offsets

import (
	"context"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// The times that stand for a place in the log.
const (
	Latest                int64 = -1
	Earliest              int64 = -2
	MaxTimestamp          int64 = -3
	EarliestLocal         int64 = -4
	latestTiered          int64 = -5
	earliestPendingUpload int64 = -6
)

// errNoOffset is retriable.
var errNoOffset = &client.Error{Code: kafka.OffsetNotAvailable, Message: "the leader gave no offset"}

// Query says which offset of a partition is wanted.
type Query struct {
	// Time is one of the special times, or milliseconds since 1970 for the first record that is no older.
	Time int64
	// Committed makes the log end where its first open transaction begins.
	Committed bool
}

// Found is a position in a partition. Offset is -1 if no record is as new as the time asked for.
type Found struct {
	Offset, Timestamp int64
	LeaderEpoch       int32
}

// Results has an outcome for every partition that was asked about.
type Results = map[client.TopicPartition]each.Outcome[Found]

type reportFound = each.Report[client.TopicPartition, Found]

// List asks each leader, in one request, about all of its partitions. One without a leader fails at once.
// A broker that leads in another epoch than the metadata's refuses, and the question is asked again.
func List(ctx context.Context, c *client.Client, partitions []client.TopicPartition, query Query) Results {
	return each.LeaderWithEpochs(ctx, c, partitions, func(
		ctx context.Context, to client.Route, led []client.TopicPartition, metadata client.Metadata, report reportFound,
	) error {
		leaders := Leaders{}
		for _, tp := range led {
			found, _ := metadata.Partition(tp) // It has named the leader.
			leaders[tp] = Leader{ID: found.Leader, Epoch: found.LeaderEpoch}
		}
		return leaders.list(ctx, c, to, led, query, report)
	})
}

// List is one attempt at what the function [List] does.
func (l Leaders) List(ctx context.Context, c *client.Client, query Query) Results {
	return l.ask(ctx, func(to client.Route, led []client.TopicPartition, report reportFound) error {
		return l.list(ctx, c, to, led, query, report)
	})
}

// ListOrEnd is List with the end of the log for a time that no record reaches.
func (l Leaders) ListOrEnd(ctx context.Context, c *client.Client, query Query) Results {
	if query.Time < 0 {
		return l.List(ctx, c, query)
	}
	// The ends are read first, so that a record that arrives between the two requests is not skipped.
	ends := l.List(ctx, c, Query{Time: Latest, Committed: query.Committed})
	found := l.List(ctx, c, query)
	for tp, outcome := range found {
		if outcome.Err == nil && outcome.Value.Offset < 0 {
			found[tp] = ends[tp]
		}
	}
	return found
}

func (l Leaders) list(
	ctx context.Context, c *client.Client, to client.Route, led []client.TopicPartition,
	query Query, report reportFound,
) error {
	request := wire.Kmsg{Request: l.listRequest(led, query, c.Config().RequestTimeout), MinVersion: query.minVersion()}
	response, err := wire.CallKmsg[*kmsg.ListOffsetsResponse](ctx, c, to, request)
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		for _, p := range topic.Partitions {
			tp := client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}
			err := partitionError(tp, p.ErrorCode)
			if err == nil && p.Offset < 0 && (query.Time == Latest || query.Time == Earliest) {
				err = fmt.Errorf("%v: %w", tp, errNoOffset) // Every log has both ends.
			}
			report(tp, Found{Offset: p.Offset, Timestamp: p.Timestamp, LeaderEpoch: p.LeaderEpoch}, err)
		}
	}
	return nil
}

func (l Leaders) listRequest(led []client.TopicPartition, query Query, timeout time.Duration) *kmsg.ListOffsetsRequest {
	request := &kmsg.ListOffsetsRequest{ReplicaID: -1, TimeoutMillis: int32(timeout.Milliseconds())}
	if query.Committed {
		request.IsolationLevel = int8(kafka.ReadCommitted)
	}
	for name, ids := range bytopic.Group(led) {
		topic := kmsg.ListOffsetsRequestTopic{Topic: name}
		for _, id := range ids {
			leader := l[client.TopicPartition{Topic: name, Partition: id}]
			topic.Partitions = append(topic.Partitions, kmsg.ListOffsetsRequestTopicPartition{
				Partition: id, CurrentLeaderEpoch: leader.Epoch, Timestamp: query.Time,
			})
		}
		request.Topics = append(request.Topics, topic)
	}
	return request
}

// minVersion keeps an older broker from taking one of the later special times for a date.
func (q Query) minVersion() int16 {
	return map[int64]int16{MaxTimestamp: 7, EarliestLocal: 8, latestTiered: 9, earliestPendingUpload: 11}[q.Time]
}

func partitionError(tp client.TopicPartition, code int16) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("%v: %w", tp, client.ErrorFor(code, ""))
}
