package produce

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/addpartitionstotxn"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// partitionTxnStatus says whether a partition has been added to the transaction. Until it has, its batches wait.
type partitionTxnStatus int8

const (
	notInTxn partitionTxnStatus = iota
	beingAddedToTxn
	addedToTxn
)

// maybeAddPartition adds a partition to the open transaction, unless it is there already.
func (p *Producer) maybeAddPartition(part *partition) {
	if part.txnStatus != notInTxn {
		return
	}
	p.txn.partitions = append(p.txn.partitions, part)
	if p.txn.v2 { // The leader tells the coordinator when the first batch arrives.
		part.txnStatus = addedToTxn
		p.txn.started = true
		return
	}
	part.txnStatus = beingAddedToTxn
	p.txn.newPartitions = append(p.txn.newPartitions, part)
	p.wantCoordinator.Raise()
}

// addNewPartitions tells the coordinator of the partitions that join a transaction of version 1.
func (p *Producer) addNewPartitions() {
	for p.wantCoordinator.Await(p.lifetime) {
		p.mu.Lock()
		parts, producerID := p.txn.newPartitions, p.producerID
		if len(parts) == 0 {
			p.mu.Unlock()
			continue
		}
		done := make(chan struct{})
		p.txn.newPartitions = nil
		p.txn.adding = done
		p.txn.started = true
		p.mu.Unlock()

		err := p.askCoordinator(p.lifetime, func(ctx context.Context) error {
			return p.addPartitionsToTxn(ctx, producerID, parts)
		})

		p.mu.Lock()
		if err == nil {
			for _, part := range parts {
				part.txnStatus = addedToTxn
			}
			p.txn.confirmed = true
			p.wakeSenders()
		} else if p.lifetime.Err() == nil {
			p.failTransaction(coordinatorError(fmt.Errorf("adding partitions to the transaction: %w", err)))
		}
		p.txn.adding = nil
		p.mu.Unlock()
		close(done)
	}
}

func (p *Producer) addPartitionsToTxn(ctx context.Context, producerID producerIDAndEpoch, parts []*partition) error {
	results := partitionErrors{missing: map[client.TopicPartition]bool{}}
	byTopic := map[string][]int32{}
	for _, part := range parts {
		byTopic[part.topic.Name] = append(byTopic[part.topic.Name], part.id)
		results.missing[part.topicPartition()] = true
	}
	request := &addpartitionstotxn.Request{
		TransactionalID: p.config.TransactionalID, ProducerID: producerID.id, ProducerEpoch: producerID.epoch,
	}
	for name, ids := range byTopic {
		request.Topics = append(request.Topics, addpartitionstotxn.RequestTopic{Name: name, Partitions: ids})
	}
	response, err := wire.Call[*addpartitionstotxn.Response](ctx, p.client, nil, request)
	if err != nil {
		return err
	}
	for _, topic := range response.Results {
		for _, result := range topic.Results {
			results.add(client.TopicPartition{Topic: topic.Name, Partition: result.PartitionIndex}, result.ErrorCode)
		}
	}
	return results.err()
}

// partitionErrors reduces a coordinator's answers for many partitions to the error that decides what to do.
type partitionErrors struct {
	missing map[client.TopicPartition]bool
	worst   error
}

// operationNotAttempted has a wrong name in kafka-go. It only points to the error of another partition.
const operationNotAttempted kafka.Error = 55

func (e *partitionErrors) add(tp client.TopicPartition, code int16) {
	delete(e.missing, tp)
	err := client.ErrorFor(code, "")
	if err != nil && (e.worst == nil || severity(err) > severity(e.worst)) {
		e.worst = fmt.Errorf("%v: %w", tp, err)
	}
}

func severity(err error) int {
	switch {
	case errors.Is(err, operationNotAttempted):
		return 0
	case client.Retriable(err):
		return 1
	default:
		return 2
	}
}

// err does not take a partition that the response left out for one that was accepted.
func (e *partitionErrors) err() error {
	if e.worst == nil && len(e.missing) > 0 {
		return errLeftOut
	}
	return e.worst
}
