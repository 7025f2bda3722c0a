package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/listpartitionreassignments"

	"github.com/kgo-cli/kgo/internal/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// markReassignments fills in Adding and Removing. A reassignment ends when its replicas are in sync, so the
// controller is asked only if some are not.
func (a *Admin) markReassignments(ctx context.Context, topics []Topic) {
	lagging := map[string]*Topic{}
	for i, topic := range topics {
		if topic.Err == nil && slices.ContainsFunc(topic.Partitions, func(p Partition) bool { return len(p.ISR) < len(p.Replicas) }) {
			lagging[topic.Name] = &topics[i]
		}
	}
	if len(lagging) == 0 {
		return
	}

	moving, err := a.listReassignments(ctx)
	// As in Java, someone who may describe a topic need not be allowed to describe the cluster.
	if err != nil && !errors.Is(err, kafka.ClusterAuthorizationFailed) && !errors.Is(err, kafka.UnsupportedVersion) {
		for _, topic := range lagging {
			topic.Err = fmt.Errorf("listing the reassignments of topic %q: %w", topic.Name, err)
		}
	}
	for _, moves := range moving {
		for _, move := range moves.Partitions {
			if topic := lagging[moves.Name]; topic != nil && move.PartitionIndex >= 0 && int(move.PartitionIndex) < len(topic.Partitions) {
				partition := &topic.Partitions[move.PartitionIndex]
				partition.Adding, partition.Removing = move.AddingReplicas, move.RemovingReplicas
			}
		}
	}
}

func (a *Admin) listReassignments(ctx context.Context) (moving []listpartitionreassignments.ResponseTopic, err error) {
	err = a.client.Retry(ctx, func(ctx context.Context) error {
		request := &listpartitionreassignments.Request{TimeoutMs: a.brokerTimeout()}
		reply, err := wire.Call[*listpartitionreassignments.Response](ctx, a.client, client.Controller(), request)
		if err != nil {
			return err
		}
		moving = reply.Topics
		return client.ErrorFor(reply.ErrorCode, reply.ErrorMessage)
	})
	return moving, err
}
