package admin

import (
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Election is a way to choose a leader.
type Election int8

const (
	// PreferredElection makes the first replica the leader, if it is in sync.
	PreferredElection Election = iota
	// UncleanElection gives a partition that has no leader one that is out of sync. Records may be lost.
	UncleanElection
)

// ElectLeaders holds elections in the partitions, or in all that need one if none is named, and waits briefly until the
// brokers show the new leaders. A named partition that needs none has the error kafka.ElectionNotNeeded.
func (a *Admin) ElectLeaders(ctx context.Context, kind Election, partitions ...client.TopicPartition) ([]PartitionResult, error) {
	request := &kmsg.ElectLeadersRequest{ElectionType: int8(kind), TimeoutMillis: a.brokerTimeout()}
	request.Topics = byTopic(partitions, func(name string, ids []int32) kmsg.ElectLeadersRequestTopic {
		return kmsg.ElectLeadersRequestTopic{Topic: name, Partitions: ids}
	})
	outcomes := map[client.TopicPartition]error{}
	err := a.client.Retry(ctx, func(ctx context.Context) error {
		reply, err := wire.CallKmsg[*kmsg.ElectLeadersResponse](ctx, a.client, client.Controller(), wire.Kmsg{Request: request})
		if err != nil {
			return err
		}
		for _, topic := range reply.Topics {
			for _, p := range topic.Partitions {
				outcomes[client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}] = client.ErrorFor(p.ErrorCode, wire.Text(p.ErrorMessage))
			}
		}
		return client.ErrorFor(reply.ErrorCode, "")
	})
	if err != nil {
		return nil, err
	}
	results := partitionResults(outcomes)
	a.awaitPartitions(ctx, results, func(_ client.TopicPartition, p client.PartitionMetadata) bool {
		return p.Leader != client.NoLeader && (kind == UncleanElection || slices.Index(p.Replicas, p.Leader) == 0)
	})
	return results, nil
}
