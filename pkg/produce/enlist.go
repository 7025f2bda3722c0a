package produce

import (
	"context"
	"fmt"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/addpartitionstotxn"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// operationNotAttempted has a wrong name in kafka-go. It only points to the error of another partition.
const operationNotAttempted kafka.Error = 55

// enlistment says whether the coordinator knows that a partition is in the transaction. Until it does, the
// partition's batches wait.
type enlistment int8

const (
	outside enlistment = iota
	joining
	enlisted
)

func (p *Producer) enlist(part *partition) {
	if part.enlistment == outside {
		part.enlistment = joining
		p.txn.partitions = append(p.txn.partitions, part)
		p.txn.unenlisted = append(p.txn.unenlisted, part)
		p.wantCoordinator.Raise()
	}
}

// enlistPartitions tells the coordinator of the partitions that join the open transaction.
func (p *Producer) enlistPartitions() {
	for p.wantCoordinator.Await(p.lifetime) {
		p.mu.Lock()
		parts, id := p.txn.unenlisted, p.identity
		if len(parts) == 0 {
			p.mu.Unlock()
			continue
		}
		done := make(chan struct{})
		p.txn.unenlisted, p.txn.enlisting, p.txn.known = nil, done, true
		p.mu.Unlock()

		err := p.askCoordinator(p.lifetime, func(ctx context.Context) error { return p.addPartitions(ctx, id, parts) })

		p.mu.Lock()
		if err == nil {
			for _, part := range parts {
				part.enlistment = enlisted
			}
			p.wakeLinks()
		} else {
			p.doomTransaction(err)
		}
		p.txn.enlisting = nil
		p.mu.Unlock()
		close(done)
	}
}

func (p *Producer) addPartitions(ctx context.Context, id identity, parts []*partition) error {
	byTopic := map[string][]int32{}
	for _, part := range parts {
		byTopic[part.topic.Name] = append(byTopic[part.topic.Name], part.id)
	}
	request := &addpartitionstotxn.Request{TransactionalID: p.config.TransactionalID, ProducerID: id.id, ProducerEpoch: id.epoch}
	for name, ids := range byTopic {
		request.Topics = append(request.Topics, addpartitionstotxn.RequestTopic{Name: name, Partitions: ids})
	}
	reply, err := wire.Call[*addpartitionstotxn.Response](ctx, p.client, nil, request)
	if err != nil {
		return err
	}
	for _, topic := range reply.Results {
		for _, result := range topic.Results {
			if code := kafka.Error(result.ErrorCode); code != 0 && (err == nil || code != operationNotAttempted) {
				err = fmt.Errorf("adding %s-%d to the transaction: %w", topic.Name, result.PartitionIndex, &client.Error{Code: code})
			}
		}
	}
	return err
}
