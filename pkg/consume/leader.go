package consume

import (
	"errors"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

// currentLeader needs the partition to have one.
func (part *partition) currentLeader() offsets.Leader {
	return offsets.Leader{ID: part.leader.broker, Epoch: part.leaderEpoch}
}

// findLeader points a partition at the leader that the metadata names. Leader epochs only rise (KIP-320).
func (c *Consumer) findLeader(part *partition) {
	c.stir(part)
	part.topicID = c.topicIDs[part.Topic]
	found, err := c.layout.Partition(part.TopicPartition)
	switch {
	case err != nil:
		// One broker may not know the topic yet, so the last leader is kept until it says the same.
		absent := errors.Is(err, kafka.UnknownTopicOrPartition) || errors.Is(err, kafka.LeaderNotAvailable)
		if absent && part.disowned {
			part.deleted = true
			c.setLeader(part, nil, part.leaderEpoch)
		}
	case found.LeaderEpoch != noEpoch && found.LeaderEpoch < part.leaderEpoch:
	case found.Leader == client.NoLeader:
		c.setLeader(part, nil, found.LeaderEpoch)
	default:
		part.deleted = false
		c.setLeader(part, c.fetcherFor(found.Leader), found.LeaderEpoch)
		if part.source != part.leader && !slices.Contains(found.ISR, part.source.broker) {
			part.setSource(part.leader)
			c.restart(part)
		}
	}
	if part.leader == nil {
		c.wantMetadata.Raise()
	}
}

func (c *Consumer) setLeader(part *partition, leader *fetcher, epoch int32) {
	if leader == part.leader && epoch == part.leaderEpoch {
		return
	}
	part.leader = leader
	part.leaderEpoch = epoch
	part.trouble = nil
	part.setSource(leader)
	c.restart(part)
}

// onRefused deals with a partition's passing error. It returns nil if the broker has named a newer leader (KIP-951),
// which can be asked at once.
func (f *fetcher) onRefused(part *partition, fetched *wire.FetchedPartition, endpoints []wire.NodeEndpoint) error {
	if fetched.Leader >= 0 && fetched.LeaderEpoch > part.leaderEpoch {
		hint := client.LeaderHint{
			TopicPartition: part.TopicPartition, TopicID: part.topicID, LeaderEpoch: fetched.LeaderEpoch,
			Leader: client.Broker{ID: fetched.Leader},
		}
		for _, node := range endpoints {
			if node.ID == fetched.Leader {
				hint.Leader = client.Broker(node)
			}
		}
		f.client.ApplyLeaderHint(hint)
		f.setLeader(part, f.fetcherFor(fetched.Leader), fetched.LeaderEpoch)
		f.wantMetadata.Raise()
		return nil
	}

	const unknownTopicID, inconsistentTopicID kafka.Error = 100, 103
	switch fetched.Code {
	case kafka.UnknownTopicOrPartition, unknownTopicID, inconsistentTopicID:
		part.disowned = part.leader == f
	}
	f.retryAtLeader(part)
	return client.ErrorFor(int16(fetched.Code), "")
}

// retryAtLeader has a partition fetched again from its leader, as that is after a refresh.
func (f *fetcher) retryAtLeader(part *partition) {
	f.wantMetadata.Raise()
	if part.source == f && part.leader != f {
		part.setSource(part.leader)
	}
}
