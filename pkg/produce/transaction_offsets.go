package produce

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go/protocol/addoffsetstotxn"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

var errNoPositions = errors.New("there are no positions: the consumer has lost its partitions, or has none yet")

// groupOffsets is a consumer's progress.
type groupOffsets struct {
	member  client.GroupMember
	offsets map[client.TopicPartition]client.Offset
	// mustFence refuses a broker that would not check the member's generation (KIP-447).
	mustFence bool
}

// SendPositions makes a consumer's progress part of the open transaction: the group's offsets move if, and only if,
// it commits. It takes what a consumer gives, in this order:
//
//	producer.SendPositions(ctx, consumer.Member(), consumer.Positions())
//
// No positions are an error, because that is what a consumer has after it has lost its partitions. A member of a group
// needs Kafka 2.5, which refuses the offsets of one that has been replaced. After [ErrAbortRequired], abort, and seek
// the consumer back to the transaction's first records. Package transact does all of that.
func (p *Producer) SendPositions(
	ctx context.Context, member client.GroupMember, positions map[client.TopicPartition]client.Offset,
) error {
	err := p.sendOffsets(ctx, groupOffsets{member: member, offsets: positions, mustFence: member.ID != ""})
	if err == nil && len(positions) == 0 {
		return p.failOffsets(member, errNoPositions)
	}
	return err
}

// SendOffsets is [Producer.SendPositions] for bare offsets, each that of the next record to read. It accepts an empty
// map, and Kafka 2.4, where only the transactional id fences an old member.
func (p *Producer) SendOffsets(
	ctx context.Context, member client.GroupMember, offsets map[client.TopicPartition]int64,
) error {
	positions := make(map[client.TopicPartition]client.Offset, len(offsets))
	for tp, offset := range offsets {
		positions[tp] = client.Offset{Offset: offset, LeaderEpoch: -1}
	}
	return p.sendOffsets(ctx, groupOffsets{member: member, offsets: positions})
}

func (p *Producer) sendOffsets(ctx context.Context, progress groupOffsets) error {
	if !p.transactional() {
		return errNotTransactional
	}
	p.mu.Lock()
	producerID, v2 := p.producerID, p.txn.v2
	err := p.checkOpen()
	if err != nil || len(progress.offsets) == 0 {
		p.mu.Unlock()
		return err
	}
	p.txn.started = true
	p.mu.Unlock()

	if !v2 {
		err = p.askCoordinator(ctx, func(ctx context.Context) error {
			return p.addOffsetsToTxn(ctx, producerID, progress.member.Group)
		})
	}
	if err == nil {
		err = p.askCoordinator(ctx, func(ctx context.Context) error {
			return p.txnOffsetCommit(ctx, producerID, progress, v2)
		})
	}
	if err != nil {
		return p.failOffsets(progress.member, err)
	}
	return nil
}

func (p *Producer) failOffsets(member client.GroupMember, cause error) error {
	err := coordinatorError(fmt.Errorf("sending the offsets of group %.200q: %w", member.Group, cause))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.failTransaction(err)
	return err
}

func (p *Producer) addOffsetsToTxn(ctx context.Context, producerID producerIDAndEpoch, group string) error {
	response, err := wire.Call[*addoffsetstotxn.Response](ctx, p.client, nil, &addoffsetstotxn.Request{
		TransactionalID: p.config.TransactionalID,
		ProducerID:      producerID.id,
		ProducerEpoch:   producerID.epoch,
		GroupID:         group,
	})
	if err == nil {
		err = client.ErrorFor(response.ErrorCode, "")
	}
	if err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.txn.confirmed = true
	return nil
}

func (p *Producer) txnOffsetCommit(
	ctx context.Context, producerID producerIDAndEpoch, progress groupOffsets, v2 bool,
) error {
	const firstWithMember = 3
	member := progress.member
	request := &kmsg.TxnOffsetCommitRequest{
		TransactionalID: p.config.TransactionalID, ProducerID: producerID.id, ProducerEpoch: producerID.epoch,
		Group: member.Group, Generation: member.Generation, MemberID: member.ID,
		InstanceID: wire.Nullable(member.InstanceID),
	}
	if member.ID == "" {
		request.Generation = -1
	}
	results := partitionErrors{missing: map[client.TopicPartition]bool{}}
	byTopic := map[string][]kmsg.TxnOffsetCommitRequestTopicPartition{}
	for tp, next := range progress.offsets {
		byTopic[tp.Topic] = append(byTopic[tp.Topic], kmsg.TxnOffsetCommitRequestTopicPartition{
			Partition: tp.Partition, Offset: next.Offset, LeaderEpoch: next.LeaderEpoch, Metadata: &next.Metadata,
		})
		results.missing[tp] = true
	}
	for name, partitions := range byTopic {
		request.Topics = append(request.Topics, kmsg.TxnOffsetCommitRequestTopic{Topic: name, Partitions: partitions})
	}
	versioned := forTransactionVersion(request, v2)
	if progress.mustFence {
		versioned.MinVersion = max(versioned.MinVersion, firstWithMember)
	}

	response, err := wire.CallKmsg[*kmsg.TxnOffsetCommitResponse](ctx, p.client, nil, versioned)
	if progress.mustFence && errors.Is(err, client.ErrUnsupported) {
		return fmt.Errorf("exactly once in a consumer group needs Kafka 2.5 or later: %w", err)
	}
	if err != nil {
		return err
	}
	for _, topic := range response.Topics {
		for _, result := range topic.Partitions {
			results.add(client.TopicPartition{Topic: topic.Topic, Partition: result.Partition}, result.ErrorCode)
		}
	}
	return results.err()
}
