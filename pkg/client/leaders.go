package client

import (
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
)

// knownTopic is the newest that any broker has said of a topic. Under one topic id, leader epochs only rise (KIP-320).
type knownTopic struct {
	id      TopicID
	leaders []knownLeader // by partition
}

type knownLeader struct{ broker, epoch int32 }

// LeaderHint is what a broker says of a partition's new leader when it refuses a Produce or Fetch (KIP-951).
type LeaderHint struct {
	TopicPartition
	// TopicID, if set, keeps a late hint from being applied to a later topic of the same name.
	TopicID     TopicID
	LeaderEpoch int32
	// Leader has only an ID if the reply did not give its address.
	Leader Broker
}

// ApplyLeaderHint makes the hinted broker reachable by [BrokerID] before any metadata lists it. From then on,
// [Client.Metadata] does not go back behind the hint's leader epoch.
func (c *Client) ApplyLeaderHint(hint LeaderHint) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if hint.Leader.Host != "" {
		c.brokers[hint.Leader.ID] = hint.Leader
	}
	known := c.topics[hint.Topic]
	if known == nil || !known.mayBe(hint.TopicID) || hint.Partition < 0 || int(hint.Partition) >= len(known.leaders) {
		return
	}
	if hint.Leader.ID != NoLeader && hint.LeaderEpoch > known.leaders[hint.Partition].epoch {
		known.leaders[hint.Partition] = knownLeader{broker: hint.Leader.ID, epoch: hint.LeaderEpoch}
		delete(c.routes, Leader(hint.Topic, hint.Partition))
	}
}

// mayBe is false if the ids prove that the topics are different ones.
func (k *knownTopic) mayBe(id TopicID) bool { return k.id == id || !k.comparableByID(id) }

func (k *knownTopic) comparableByID(id TopicID) bool { return k.id != TopicID{} && id != TopicID{} }

func isMissing(topic TopicMetadata) bool { return errors.Is(topic.Err, kafka.UnknownTopicOrPartition) }

// contradicts reports whether an answer is either stale or about a topic that has since been deleted or made again.
func (k *knownTopic) contradicts(topic TopicMetadata) bool {
	if topic.Err != nil {
		return isMissing(topic)
	}
	if !k.mayBe(topic.ID) || len(topic.Partitions) < len(k.leaders) {
		return true
	}
	for i, leader := range k.leaders {
		if leader.isAheadOf(topic.Partitions[i]) {
			return true
		}
	}
	return false
}

// isAheadOf is false for an answer without epochs, which old versions of Metadata give.
func (k knownLeader) isAheadOf(partition PartitionMetadata) bool {
	return 0 <= partition.LeaderEpoch && partition.LeaderEpoch < k.epoch
}

// learnTopic takes from an answer what is newer than the known, and reports whether anything was. The answer must not
// be about another topic of the same name. The caller holds c.mu.
func (c *Client) learnTopic(topic TopicMetadata) (news bool) {
	known := c.topics[topic.Name]
	if known == nil {
		known = &knownTopic{leaders: make([]knownLeader, 0, len(topic.Partitions))}
		c.topics[topic.Name] = known
	}
	if topic.ID != (TopicID{}) {
		known.id = topic.ID
	}
	for i, partition := range topic.Partitions {
		leader := knownLeader{broker: partition.Leader, epoch: partition.LeaderEpoch}
		switch {
		case i == len(known.leaders):
			known.leaders = append(known.leaders, leader)
		case leader.epoch < known.leaders[i].epoch || leader == known.leaders[i]:
			continue
		default:
			known.leaders[i] = leader
		}
		news = true
		if len(c.routes) > 0 {
			delete(c.routes, Leader(topic.Name, partition.ID))
		}
	}
	return news
}

// correct puts the known leaders in place of an answer's older ones.
func (k *knownTopic) correct(topic *TopicMetadata) {
	if len(topic.Partitions) < len(k.leaders) { // Keys would go to the wrong partitions.
		message := fmt.Sprintf("the brokers that answer know %d of the %d partitions of topic %q",
			len(topic.Partitions), len(k.leaders), topic.Name)
		topic.Err = &Error{Code: kafka.LeaderNotAvailable, Message: message}
		topic.Partitions = nil
		return
	}
	for i, leader := range k.leaders {
		if partition := &topic.Partitions[i]; leader.isAheadOf(*partition) {
			partition.Leader = leader.broker
			partition.LeaderEpoch = leader.epoch
		}
	}
}
