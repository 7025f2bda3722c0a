package admin

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/listpartitionreassignments"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// markReassignments fills in Adding and Removing. A reassignment ends when its replicas are in sync, so the
// controller is asked only if some are not.
func (a *Admin) markReassignments(ctx context.Context, topics []Topic) {
	lagging := map[string]*Topic{}
	outOfSync := func(p Partition) bool { return len(p.ISR) < len(p.Replicas) }
	for i, topic := range topics {
		if topic.Err == nil && slices.ContainsFunc(topic.Partitions, outOfSync) {
			lagging[topic.Name] = &topics[i]
		}
	}
	if len(lagging) == 0 {
		return
	}

	moving, err := a.ListReassignments(ctx)
	// As in Java, someone who may describe a topic need not be allowed to describe the cluster.
	if err != nil && !isAny(err, kafka.ClusterAuthorizationFailed, kafka.UnsupportedVersion) {
		for _, topic := range lagging {
			topic.Err = fmt.Errorf("listing the reassignments of topic %q: %w", topic.Name, err)
		}
	}
	for _, move := range moving {
		topic := lagging[move.Topic]
		if topic != nil && move.Partition >= 0 && int(move.Partition) < len(topic.Partitions) {
			partition := &topic.Partitions[move.Partition]
			partition.Adding = move.Adding
			partition.Removing = move.Removing
		}
	}
}

// Reassignment is one that is under way. Replicas includes those being added and removed.
type Reassignment struct {
	client.TopicPartition
	Replicas, Adding, Removing []int32
}

// ListReassignments returns all that are under way, sorted.
func (a *Admin) ListReassignments(ctx context.Context) (moving []Reassignment, err error) {
	err = a.client.Retry(ctx, func(ctx context.Context) error {
		request := &listpartitionreassignments.Request{TimeoutMs: a.brokerTimeout()}
		reply, err := wire.Call[*listpartitionreassignments.Response](ctx, a.transport(), client.Controller(), request)
		if err != nil {
			return err
		}
		moving = nil
		for _, topic := range reply.Topics {
			for _, p := range topic.Partitions {
				moving = append(moving, Reassignment{
					TopicPartition: partitionOf(topic.Name, p.PartitionIndex),
					Replicas:       p.Replicas, Adding: p.AddingReplicas, Removing: p.RemovingReplicas,
				})
			}
		}
		return client.ErrorFor(reply.ErrorCode, reply.ErrorMessage)
	})
	slices.SortFunc(moving, func(a, b Reassignment) int { return a.Compare(b.TopicPartition) })
	return moving, err
}

// Reassign starts to move each partition to the given replicas, or cancels its move if those are nil. It waits briefly
// until the brokers show that the moves have begun. The results are sorted.
func (a *Admin) Reassign(ctx context.Context, targets map[client.TopicPartition][]int32) []PartitionResult {
	if a.dryRun {
		outcomes, err := a.checkReassign(ctx, targets)
		if err != nil {
			outcomes = sameError(slices.Collect(maps.Keys(targets)), err)
		}
		return partitionResults(outcomes)
	}
	ask := func(ctx context.Context, pending []client.TopicPartition, report changeReport) error {
		return a.askReassign(ctx, pending, targets, report)
	}
	sorted := slices.SortedFunc(maps.Keys(targets), client.TopicPartition.Compare)
	outcomes := map[client.TopicPartition]error{}
	for some := range slices.Chunk(sorted, changesPerRequest) {
		maps.Copy(outcomes, errorsOf(each.Retry(ctx, a.client, some, ask)))
	}
	results := partitionResults(outcomes)
	a.awaitPartitions(ctx, results, func(tp client.TopicPartition, p client.PartitionMetadata) bool {
		return len(p.Replicas) >= len(targets[tp]) && slices.Equal(p.Replicas[:len(targets[tp])], targets[tp])
	})
	return results
}

func (a *Admin) askReassign(
	ctx context.Context, partitions []client.TopicPartition, targets map[client.TopicPartition][]int32,
	report changeReport,
) error {
	request := &kmsg.AlterPartitionAssignmentsRequest{TimeoutMillis: a.brokerTimeout()}
	request.Topics = byTopic(partitions, func(name string, ids []int32) kmsg.AlterPartitionAssignmentsRequestTopic {
		topic := kmsg.AlterPartitionAssignmentsRequestTopic{Topic: name}
		for _, id := range ids {
			topic.Partitions = append(topic.Partitions, kmsg.AlterPartitionAssignmentsRequestTopicPartition{
				Partition: id, Replicas: targets[partitionOf(name, id)],
			})
		}
		return topic
	})
	reply, err := call[*kmsg.AlterPartitionAssignmentsResponse](ctx, a, client.Controller(), request)
	if err != nil {
		return err
	}
	if reply.ErrorCode != 0 { // It stands above whatever the partitions say.
		return client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
	}
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			err := client.ErrorFor(p.ErrorCode, wire.Text(p.ErrorMessage))
			report(partitionOf(topic.Topic, p.Partition), done{}, err)
		}
	}
	return nil
}
