package admin

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// Election is a way to choose a leader.
type Election int8

const (
	// PreferredElection makes the first replica the leader, if it is in sync.
	PreferredElection Election = iota
	// UncleanElection gives a partition that has no leader one that is out of sync. Records may be lost.
	UncleanElection
)

// ElectLeaders holds elections in the partitions, or in all that need one if none is named.
//
// Deprecated: a list that happens to be empty elects everywhere. Use [Admin.ElectLeadersOf] or [Admin.ElectAllLeaders].
func (a *Admin) ElectLeaders(
	ctx context.Context, kind Election, partitions ...client.TopicPartition,
) ([]PartitionResult, error) {
	if len(partitions) == 0 {
		return a.ElectAllLeaders(ctx, kind)
	}
	return a.ElectLeadersOf(ctx, kind, partitions)
}

// ElectLeadersOf holds elections in the partitions and in no others, and waits briefly until the brokers show the new
// leaders. The results are sorted. A partition that needs no election has the error kafka.ElectionNotNeeded. If the
// controller refuses a request as a whole, that is the error, beside the results of any requests before it.
func (a *Admin) ElectLeadersOf(
	ctx context.Context, kind Election, partitions []client.TopicPartition,
) ([]PartitionResult, error) {
	sorted := slices.Compact(slices.SortedFunc(slices.Values(partitions), client.TopicPartition.Compare))
	outcomes := map[client.TopicPartition]error{}
	var err error
	for some := range slices.Chunk(sorted, changesPerRequest) {
		var answered map[client.TopicPartition]error
		answered, err = a.elect(ctx, kind, some)
		if err != nil {
			break
		}
		maps.Copy(outcomes, answered)
	}
	return a.awaitElected(ctx, kind, outcomes), err
}

// ElectAllLeaders holds elections in every partition of the cluster that needs one, and waits briefly until the
// brokers show the new leaders. The results are sorted.
func (a *Admin) ElectAllLeaders(ctx context.Context, kind Election) ([]PartitionResult, error) {
	outcomes, err := a.elect(ctx, kind, nil)
	return a.awaitElected(ctx, kind, outcomes), err
}

// elect takes nil for all partitions, as the protocol does.
func (a *Admin) elect(
	ctx context.Context, kind Election, partitions []client.TopicPartition,
) (map[client.TopicPartition]error, error) {
	if a.dryRun {
		return a.checkElections(ctx, kind, partitions)
	}
	request := &kmsg.ElectLeadersRequest{ElectionType: int8(kind), TimeoutMillis: a.brokerTimeout()}
	request.Topics = byTopic(partitions, func(name string, ids []int32) kmsg.ElectLeadersRequestTopic {
		return kmsg.ElectLeadersRequestTopic{Topic: name, Partitions: ids}
	})
	var outcomes map[client.TopicPartition]each.Outcome[done]
	err := a.client.Retry(ctx, func(ctx context.Context) error {
		reply, err := call[*kmsg.ElectLeadersResponse](ctx, a, client.Controller(), request)
		if err != nil {
			return err
		}
		failure := client.ErrorFor(reply.ErrorCode, "")
		outcomes = each.Once(ctx, partitions, func(_ context.Context, _ []client.TopicPartition, report changeReport) error {
			for _, topic := range reply.Topics {
				for _, p := range topic.Partitions {
					err := client.ErrorFor(p.ErrorCode, wire.Text(p.ErrorMessage))
					if errors.Is(err, kafka.NotController) { // ZooKeeper's controller says so for each partition.
						failure = err
					}
					report(partitionOf(topic.Topic, p.Partition), done{}, err)
				}
			}
			return nil
		})
		return failure
	})
	if err != nil {
		return nil, err
	}
	return errorsOf(outcomes), nil
}

func (a *Admin) awaitElected(
	ctx context.Context, kind Election, outcomes map[client.TopicPartition]error,
) []PartitionResult {
	results := partitionResults(outcomes)
	a.awaitPartitions(ctx, results, func(_ client.TopicPartition, p client.PartitionMetadata) bool {
		return p.Leader != client.NoLeader && (kind == UncleanElection || slices.Index(p.Replicas, p.Leader) == 0)
	})
	return results
}
