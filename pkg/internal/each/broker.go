package each

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/internal/request/failure"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Route asks every broker about its own keys, all at once. A failure of ask is that of each of those keys.
func Route[K comparable, V any](keys []K, route func(K) client.Route, report Report[K, V],
	ask func(to client.Route, keys []K) error,
) {
	byRoute := map[client.Route][]K{}
	for _, key := range keys {
		byRoute[route(key)] = append(byRoute[route(key)], key)
	}
	var asking sync.WaitGroup
	for to, keys := range byRoute {
		asking.Go(func() {
			if err := ask(to, keys); err != nil {
				report.Fail(keys, err)
			}
		})
	}
	asking.Wait()
}

// Of is [Retry] for one question to each of some brokers.
func Of[V any](ctx context.Context, c *client.Client, brokers []int32,
	ask func(context.Context, client.Route) (V, error),
) map[int32]Outcome[V] {
	return Retry(ctx, c, brokers, func(ctx context.Context, pending []int32, report Report[int32, V]) error {
		Route(pending, client.BrokerID, report, func(to client.Route, id []int32) error {
			answer, err := ask(ctx, to)
			report(id[0], answer, err)
			return nil
		})
		return nil
	})
}

// PartitionReport is the [Report] of a request about partitions.
type PartitionReport[V any] = Report[client.TopicPartition, V]

// Leader is [Retry] for partitions: ask gets each leader's pending ones in one call. One without a leader fails at
// once.
func Leader[V any](ctx context.Context, c *client.Client, partitions []client.TopicPartition,
	ask func(ctx context.Context, to client.Route, led []client.TopicPartition, report PartitionReport[V]) error,
) map[client.TopicPartition]Outcome[V] {
	return LeaderWithEpochs(ctx, c, partitions, func(
		ctx context.Context, to client.Route, led []client.TopicPartition, _ client.Metadata, report PartitionReport[V],
	) error {
		return ask(ctx, to, led, report)
	})
}

// LeaderWithEpochs is [Leader] for requests that carry leader epochs: ask also gets the metadata that chose the leader.
func LeaderWithEpochs[V any](ctx context.Context, c *client.Client, partitions []client.TopicPartition,
	ask func(context.Context, client.Route, []client.TopicPartition, client.Metadata, PartitionReport[V]) error,
) map[client.TopicPartition]Outcome[V] {
	attempt := func(ctx context.Context, pending []client.TopicPartition, report PartitionReport[V]) error {
		topics := slices.Collect(maps.Keys(bytopic.Group(pending)))
		metadata, err := c.Metadata(ctx, client.MetadataQuery{Topics: topics})
		if err != nil {
			return failure.Unsent(err)
		}
		var led []client.TopicPartition
		leaders := map[client.TopicPartition]client.Route{}
		for _, tp := range pending {
			leader, err := leaderOf(metadata, tp)
			if err != nil {
				report.Fail([]client.TopicPartition{tp}, err)
				continue
			}
			led = append(led, tp)
			leaders[tp] = leader
		}
		lagTolerant := func(tp client.TopicPartition, value V, err error) {
			if errors.Is(err, kafka.UnknownTopicOrPartition) { // The metadata has it, so that broker lags.
				err = fmt.Errorf("%v: %w", tp, &client.Error{Code: kafka.NotLeaderForPartition})
			}
			report(tp, value, err)
		}
		Route(led, func(tp client.TopicPartition) client.Route { return leaders[tp] }, report,
			func(to client.Route, led []client.TopicPartition) error {
				return ask(ctx, to, led, metadata, lagTolerant)
			})
		return nil
	}
	return Retry(ctx, c, partitions, attempt)
}

func leaderOf(metadata client.Metadata, tp client.TopicPartition) (client.Route, error) {
	partition, err := metadata.Partition(tp)
	if err == nil && partition.Leader == client.NoLeader {
		message := fmt.Sprintf("partition %v has no leader", tp)
		err = Final(&client.Error{Code: kafka.LeaderNotAvailable, Message: message})
	}
	return client.BrokerID(partition.Leader), err
}

// Group is [Retry] for groups: ask gets each coordinator's pending groups in one call.
func Group[V any](ctx context.Context, c *client.Client, groups []string,
	ask func(ctx context.Context, to client.Route, groups []string, report Report[string, V]) error,
) map[string]Outcome[V] {
	return Retry(ctx, c, groups, func(ctx context.Context, pending []string, report Report[string, V]) error {
		var located []string
		coordinators := c.GroupCoordinators(ctx, pending)
		for _, group := range pending {
			if err := coordinators[group].Err; err != nil {
				report.Fail([]string{group}, failure.Unsent(err))
			} else {
				located = append(located, group)
			}
		}
		Route(located, func(group string) client.Route { return client.BrokerID(coordinators[group].ID) }, report,
			func(to client.Route, groups []string) error { return ask(ctx, to, groups, report) })
		return nil
	})
}
