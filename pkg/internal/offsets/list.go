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

// The times that stand for a partition's two ends.
const (
	Latest   int64 = -1
	Earliest int64 = -2
)

// Query says which offset of a partition is wanted.
type Query struct {
	// Time is Latest, Earliest, or milliseconds since 1970 for the first record that is no older.
	Time int64
	// Committed makes the log end where its first open transaction begins.
	Committed bool
}

// Found is a position in a partition. Offset is -1 if no record is as new as the time asked for.
type Found struct {
	Offset, Timestamp int64
	LeaderEpoch       int32
}

// List asks each leader, in one request, about all of its partitions. One without a leader fails at once.
func List(ctx context.Context, c *client.Client, partitions []client.TopicPartition, query Query) map[client.TopicPartition]each.Outcome[Found] {
	return each.Leader(ctx, c, partitions, func(ctx context.Context, to client.Route, led []client.TopicPartition, report each.Report[client.TopicPartition, Found]) error {
		reply, err := wire.CallKmsg[*kmsg.ListOffsetsResponse](ctx, c, to, query.request(led, c.Config().RequestTimeout))
		if err != nil {
			return err
		}
		for _, topic := range reply.Topics {
			for _, p := range topic.Partitions {
				tp := client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}
				report(tp, Found{p.Offset, p.Timestamp, p.LeaderEpoch}, partitionError(tp, p.ErrorCode))
			}
		}
		return nil
	})
}

func (q Query) request(partitions []client.TopicPartition, timeout time.Duration) wire.Kmsg {
	request := &kmsg.ListOffsetsRequest{ReplicaID: -1, TimeoutMillis: int32(timeout.Milliseconds())}
	if q.Committed {
		request.IsolationLevel = int8(kafka.ReadCommitted)
	}
	for name, ids := range bytopic.Group(partitions) {
		topic := kmsg.ListOffsetsRequestTopic{Topic: name}
		for _, id := range ids {
			topic.Partitions = append(topic.Partitions, kmsg.ListOffsetsRequestTopicPartition{Partition: id, CurrentLeaderEpoch: -1, Timestamp: q.Time})
		}
		request.Topics = append(request.Topics, topic)
	}
	// An older broker would take one of the later special times for a date.
	return wire.Kmsg{Request: request, MinVersion: map[int64]int16{-3: 7, -4: 8, -5: 9, -6: 11}[q.Time]}
}

func partitionError(tp client.TopicPartition, code int16) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("%v: %w", tp, client.ErrorFor(code, ""))
}

// ListOrEnd is [List] with the end of the log for a time that no record reaches. Such a Found has a Timestamp of -1.
func ListOrEnd(ctx context.Context, c *client.Client, partitions []client.TopicPartition, query Query) map[client.TopicPartition]each.Outcome[Found] {
	if query.Time < 0 {
		return List(ctx, c, partitions, query)
	}
	// The ends are read first, so that a record that arrives between the two requests is not skipped.
	ends := List(ctx, c, partitions, Query{Latest, query.Committed})
	found := List(ctx, c, partitions, query)
	for tp, outcome := range found {
		if outcome.Err == nil && outcome.Value.Offset < 0 {
			found[tp] = ends[tp]
		}
	}
	return found
}
