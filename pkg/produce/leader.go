package produce

import (
	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// updateLeader takes a partition's leader from metadata, unless a later leader epoch is known (KIP-320). Without topic
// ids, a lower epoch may be that of a topic that was made again, and is left to the client to judge.
func (p *Producer) updateLeader(part *partition, metadata client.PartitionMetadata, live map[int32]bool) {
	if metadata.LeaderEpoch >= 0 && metadata.LeaderEpoch < part.leaderEpoch && part.topic.id != (client.TopicID{}) {
		p.schedule(part)
		return
	}
	part.leaderEpoch = metadata.LeaderEpoch
	if live[metadata.Leader] {
		p.setLeader(part, p.senderFor(metadata.Leader))
	} else {
		p.setLeader(part, nil)
	}
}

// followLeaderHint turns to the leader that a refusal names (KIP-951), without waiting for metadata.
func (p *Producer) followLeaderHint(b *batch, ack *wire.ProduceAck) {
	part := b.partition
	if ack.Leader.ID < 0 || ack.LeaderEpoch <= part.leaderEpoch || b.topicID != part.topic.id {
		return
	}
	p.client.ApplyLeaderHint(client.LeaderHint{
		TopicPartition: part.topicPartition(), TopicID: b.topicID,
		LeaderEpoch: ack.LeaderEpoch, Leader: client.Broker(ack.Leader),
	})
	part.leaderEpoch = ack.LeaderEpoch
	p.setLeader(part, p.senderFor(ack.Leader.ID))
}

func (p *Producer) setLeader(part *partition, leader *sender) {
	if part.sender != leader {
		part.sender = leader
		part.mayPipeline = false
	}
	p.schedule(part)
}
