package produce

import (
	"context"
	"fmt"

	"github.com/segmentio/kafka-go/protocol/addoffsetstotxn"
	"github.com/segmentio/kafka-go/protocol/txnoffsetcommit"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// SendOffsets makes a consumer's progress part of the open transaction: the group's offsets move if, and only if,
// it commits. Each offset is that of the next record to read.
func (p *Producer) SendOffsets(ctx context.Context, member client.GroupMember, offsets map[client.TopicPartition]int64) error {
	if !p.transactional() {
		return errNotTxn
	}
	p.mu.Lock()
	id, err := p.identity, p.admits()
	p.txn.known = p.txn.known || err == nil
	p.mu.Unlock()
	if err != nil {
		return err
	}

	err = p.askCoordinator(ctx, func(ctx context.Context) error {
		reply, err := wire.Call[*addoffsetstotxn.Response](ctx, p.client, nil, &addoffsetstotxn.Request{
			TransactionalID: p.config.TransactionalID, ProducerID: id.id, ProducerEpoch: id.epoch, GroupID: member.Group,
		})
		if err != nil {
			return err
		}
		return client.ErrorFor(reply.ErrorCode, "")
	})
	if err == nil {
		err = p.askCoordinator(ctx, func(ctx context.Context) error { return p.commitOffsets(ctx, id, member, offsets) })
	}
	if err != nil {
		err = fmt.Errorf("sending the offsets of group %q: %w", member.Group, err)
		p.mu.Lock()
		p.doomTransaction(err)
		p.mu.Unlock()
	}
	return err
}

func (p *Producer) commitOffsets(ctx context.Context, id identity, member client.GroupMember, offsets map[client.TopicPartition]int64) error {
	request := &txnoffsetcommit.Request{
		TransactionalID: p.config.TransactionalID, ProducerID: id.id, ProducerEpoch: id.epoch,
		GroupID: member.Group, GenerationID: member.Generation, MemberID: member.ID, GroupInstanceID: member.InstanceID,
	}
	if member.ID == "" {
		request.GenerationID = -1
	}
	byTopic := map[string][]txnoffsetcommit.RequestPartition{}
	for at, offset := range offsets {
		byTopic[at.Topic] = append(byTopic[at.Topic],
			txnoffsetcommit.RequestPartition{Partition: at.Partition, CommittedOffset: offset, CommittedLeaderEpoch: -1})
	}
	for name, partitions := range byTopic {
		request.Topics = append(request.Topics, txnoffsetcommit.RequestTopic{Name: name, Partitions: partitions})
	}

	reply, err := wire.Call[*txnoffsetcommit.Response](ctx, p.client, nil, request)
	if err != nil {
		return err
	}
	for _, topic := range reply.Topics {
		for _, result := range topic.Partitions {
			if err := client.ErrorFor(result.ErrorCode, ""); err != nil {
				return fmt.Errorf("%s-%d: %w", topic.Name, result.Partition, err)
			}
		}
	}
	return nil
}
