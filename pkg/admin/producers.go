package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// PartitionProducers is the idempotent and transactional producers that a partition remembers, or says in Err why they
// cannot be read.
type PartitionProducers struct {
	client.TopicPartition
	Producers []Producer // by id
	Err       error
}

// Producer is what a partition knows of one producer.
type Producer struct {
	ID           int64
	Epoch        int16
	LastSequence int32
	// LastTimestamp is that of its last record or marker, and zero if that had none.
	LastTimestamp time.Time
	// CoordinatorEpoch is that of its last marker, or -1.
	CoordinatorEpoch int32
	// TransactionStart is the first offset of its open transaction, or -1.
	TransactionStart int64
}

type producersReport = each.PartitionReport[[]Producer]

// DescribeProducers asks the partitions' leaders. The results are sorted. It needs Kafka 2.8, and Read on the topics.
func (a *Admin) DescribeProducers(ctx context.Context, partitions ...client.TopicPartition) []PartitionProducers {
	return partitionProducers(each.Leader(ctx, a.client, partitions, a.askProducers))
}

// DescribeProducersOn is [Admin.DescribeProducers] for one broker's replicas, whether or not they lead.
func (a *Admin) DescribeProducersOn(
	ctx context.Context, broker int32, partitions ...client.TopicPartition,
) []PartitionProducers {
	attempt := func(ctx context.Context, pending []client.TopicPartition, report producersReport) error {
		to := client.BrokerID(broker)
		return a.askProducers(ctx, to, pending, func(tp client.TopicPartition, found []Producer, err error) {
			if errors.Is(err, kafka.NotLeaderForPartition) {
				message := fmt.Sprintf("broker %d has no replica of %v", broker, tp)
				err = each.Final(&client.Error{Code: kafka.NotLeaderForPartition, Message: message})
			}
			report(tp, found, err)
		})
	}
	return partitionProducers(each.Retry(ctx, a.client, partitions, attempt))
}

func (a *Admin) askProducers(
	ctx context.Context, to client.Route, partitions []client.TopicPartition, report producersReport,
) error {
	request := &kmsg.DescribeProducersRequest{}
	request.Topics = byTopic(partitions, func(name string, ids []int32) kmsg.DescribeProducersRequestTopic {
		return kmsg.DescribeProducersRequestTopic{Topic: name, Partitions: ids}
	})
	reply, err := call[*kmsg.DescribeProducersResponse](ctx, a, to, request)
	if err != nil {
		return err
	}
	for _, topic := range reply.Topics {
		for _, p := range topic.Partitions {
			var producers []Producer
			for _, found := range p.ActiveProducers {
				producers = append(producers, Producer{
					ID: found.ProducerID, Epoch: int16(found.ProducerEpoch), LastSequence: found.LastSequence,
					LastTimestamp: timeOf(found.LastTimestamp), CoordinatorEpoch: found.CoordinatorEpoch,
					TransactionStart: found.CurrentTxnStartOffset,
				})
			}
			slices.SortFunc(producers, func(a, b Producer) int { return cmp.Compare(a.ID, b.ID) })
			report(partitionOf(topic.Topic, p.Partition), producers, client.ErrorFor(p.ErrorCode, wire.Text(p.ErrorMessage)))
		}
	}
	return nil
}

func partitionProducers(outcomes map[client.TopicPartition]each.Outcome[[]Producer]) (results []PartitionProducers) {
	for _, tp := range slices.SortedFunc(maps.Keys(outcomes), client.TopicPartition.Compare) {
		outcome := outcomes[tp]
		results = append(results, PartitionProducers{TopicPartition: tp, Producers: outcome.Value, Err: outcome.Err})
	}
	return results
}
