// Package offsets looks up positions in partitions, and reads and writes the offsets of groups.
package offsets

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/listoffsets"

	"github.com/kgo-cli/kgo/internal/each"
	"github.com/kgo-cli/kgo/internal/wire"
	"github.com/kgo-cli/kgo/pkg/client"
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
	return each.Retry(ctx, c, partitions, func(ctx context.Context, pending []client.TopicPartition, report each.Report[client.TopicPartition, Found]) error {
		metadata, err := c.Metadata(ctx, client.MetadataQuery{Topics: slices.Collect(maps.Keys(ByTopic(pending)))})
		if err != nil {
			return err
		}
		byLeader := map[int32][]client.TopicPartition{}
		for _, tp := range pending {
			switch partition, err := metadata.Partition(tp); {
			case err != nil:
				report(tp, Found{}, err)
			case partition.Leader == client.NoLeader:
				report(tp, Found{}, each.Final(&client.Error{Code: kafka.LeaderNotAvailable, Message: fmt.Sprintf("partition %v has no leader", tp)}))
			default:
				byLeader[partition.Leader] = append(byLeader[partition.Leader], tp)
			}
		}
		each.Broker(byLeader, report, func(to client.Route, led []client.TopicPartition) error {
			return askLeader(ctx, c, to, led, query, report)
		})
		return nil
	})
}

func askLeader(ctx context.Context, c *client.Client, to client.Route, partitions []client.TopicPartition, query Query,
	report each.Report[client.TopicPartition, Found],
) error {
	request := &listoffsets.Request{ReplicaID: -1}
	if query.Committed {
		request.IsolationLevel = int8(kafka.ReadCommitted)
	}
	for name, ids := range ByTopic(partitions) {
		topic := listoffsets.RequestTopic{Topic: name}
		for _, id := range ids {
			topic.Partitions = append(topic.Partitions, listoffsets.RequestPartition{Partition: id, CurrentLeaderEpoch: -1, Timestamp: query.Time})
		}
		request.Topics = append(request.Topics, topic)
	}
	reply, err := wire.Call[*listoffsets.Response](ctx, c, to, request)
	if err != nil {
		return err
	}
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			tp, code := client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}, p.ErrorCode
			if kafka.Error(code) == kafka.UnknownTopicOrPartition { // The metadata has it, so this broker lags.
				code = int16(kafka.NotLeaderForPartition)
			}
			report(tp, Found{p.Offset, p.Timestamp, p.LeaderEpoch}, partitionError(tp, code))
		}
	}
	return nil
}

func partitionError(tp client.TopicPartition, code int16) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("%v: %w", tp, client.ErrorFor(code, ""))
}

// ByTopic groups partitions as requests list them.
func ByTopic(partitions []client.TopicPartition) map[string][]int32 {
	grouped := map[string][]int32{}
	for _, tp := range partitions {
		grouped[tp.Topic] = append(grouped[tp.Topic], tp.Partition)
	}
	return grouped
}

// Flatten undoes [ByTopic], and sorts.
func Flatten(byTopic map[string][]int32) (partitions []client.TopicPartition) {
	for topic, ids := range byTopic {
		for _, id := range ids {
			partitions = append(partitions, client.TopicPartition{Topic: topic, Partition: id})
		}
	}
	slices.SortFunc(partitions, client.TopicPartition.Compare)
	return partitions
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
