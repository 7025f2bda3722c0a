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
	for i, topic := range topics {
		if topic.Err == nil && slices.ContainsFunc(topic.Partitions, func(p Partition) bool { return len(p.ISR) < len(p.Replicas) }) {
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
		if topic := lagging[move.Topic]; topic != nil && move.Partition >= 0 && int(move.Partition) < len(topic.Partitions) {
			partition := &topic.Partitions[move.Partition]
			partition.Adding, partition.Removing = move.Adding, move.Removing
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
		reply, err := wire.Call[*listpartitionreassignments.Response](ctx, a.client, client.Controller(), request)
		if err != nil {
			return err
		}
		moving = nil
		for _, topic := range reply.Topics {
			for _, p := range topic.Partitions {
				moving = append(moving, Reassignment{client.TopicPartition{Topic: topic.Name, Partition: p.PartitionIndex}, p.Replicas, p.AddingReplicas, p.RemovingReplicas})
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
	const perRequest = 2000 // A controller refuses to make too many changes at once.
	outcomes := map[client.TopicPartition]error{}
	for some := range slices.Chunk(slices.SortedFunc(maps.Keys(targets), client.TopicPartition.Compare), perRequest) {
		maps.Copy(outcomes, errorsOf(each.Retry(ctx, a.client, some, func(ctx context.Context, pending []client.TopicPartition, report each.Report[client.TopicPartition, done]) error {
			return a.askReassign(ctx, pending, targets, report)
		})))
	}
	results := partitionResults(outcomes)
	a.awaitPartitions(ctx, results, func(tp client.TopicPartition, p client.PartitionMetadata) bool {
		return len(p.Replicas) >= len(targets[tp]) && slices.Equal(p.Replicas[:len(targets[tp])], targets[tp])
	})
	return results
}

func (a *Admin) askReassign(ctx context.Context, partitions []client.TopicPartition, targets map[client.TopicPartition][]int32, report each.Report[client.TopicPartition, done]) error {
	request := &kmsg.AlterPartitionAssignmentsRequest{TimeoutMillis: a.brokerTimeout()}
	request.Topics = byTopic(partitions, func(name string, ids []int32) (topic kmsg.AlterPartitionAssignmentsRequestTopic) {
		topic.Topic = name
		for _, id := range ids {
			topic.Partitions = append(topic.Partitions, kmsg.AlterPartitionAssignmentsRequestTopicPartition{Partition: id, Replicas: targets[client.TopicPartition{Topic: name, Partition: id}]})
		}
		return topic
	})
	reply, err := wire.CallKmsg[*kmsg.AlterPartitionAssignmentsResponse](ctx, a.client, client.Controller(), wire.Kmsg{Request: request})
	if err != nil {
		return err
	}
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			report(client.TopicPartition{Topic: topic.Topic, Partition: p.Partition}, done{}, client.ErrorFor(p.ErrorCode, wire.Text(p.ErrorMessage)))
		}
	}
	return client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage))
}
