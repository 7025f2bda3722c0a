package consume

import (
	"errors"
	"fmt"
	"maps"

	"github.com/kgo-cli/kgo/pkg/client"
)

// ErrTopicRecreated says that a topic was deleted and created again while it was being read. It is a warning, and
// reading starts over. With [Config.Until], or without a [Config.Reset], it is an error of Poll.
var ErrTopicRecreated = errors.New("the topic was deleted and created again")

// followRecreatedTopics drops everything that is known of topics that have given way to others of the same name.
func (c *Consumer) followRecreatedTopics() {
	recreated := c.refreshTopicIDs()
	for _, part := range c.partitions {
		if c.recreatedWithoutID(part) {
			recreated[part.Topic] = true
		}
	}
	if len(recreated) == 0 {
		return
	}
	for topic := range recreated {
		err := fmt.Errorf("topic %q: %w", topic, ErrTopicRecreated)
		if c.readsToEnd() {
			c.fail(err)
		} else if c.config.Reset.kind != nowhere {
			c.warn(fmt.Errorf("%w, so the new one is read from its start", err))
		}
	}
	maps.DeleteFunc(c.uncommitted, func(tp client.TopicPartition, _ progress) bool { return recreated[tp.Topic] })
	for _, tp := range c.owned() {
		if recreated[tp.Topic] {
			c.startOver(c.partitions[tp])
		}
	}
}

// refreshTopicIDs returns the topics whose id has changed.
func (c *Consumer) refreshTopicIDs() map[string]bool {
	changed := map[string]bool{}
	ids := map[string]client.TopicID{}
	for _, name := range append(c.watchedTopics(), c.subscription.topics...) {
		var none client.TopicID
		known, topic := c.topicIDs[name], c.layout.Topic(name)
		if topic.Err != nil || topic.ID == none {
			ids[name] = known
			continue
		}
		ids[name] = topic.ID
		if known != none && known != topic.ID {
			changed[name] = true
		}
	}
	c.topicIDs = ids
	return changed
}

// recreatedWithoutID is for brokers before Kafka 2.8. The signs there are a topic that was gone and is back, and a
// leader epoch that has fallen while fetches are refused.
func (c *Consumer) recreatedWithoutID(part *partition) bool {
	found, err := c.layout.Partition(part.TopicPartition)
	if err != nil || part.topicID != (client.TopicID{}) {
		return false
	}
	return part.deleted || part.trouble != nil && found.LeaderEpoch != noEpoch && found.LeaderEpoch < part.leaderEpoch
}

// topicIsGone is true from the leader's word that it does not know the topic, until it serves the partition again.
func (part *partition) topicIsGone() bool { return part.disowned || part.deleted }

// startOver replaces a partition's state, which also stops queued commits of the old topic's offsets.
func (c *Consumer) startOver(old *partition) {
	only := []client.TopicPartition{old.TopicPartition}
	c.remove(only)
	c.add(only, c.config.Reset.forNewPartition())
	part := c.partitions[old.TopicPartition]
	part.paused = old.paused
	if c.config.Reset.kind == nowhere {
		c.fault(part, ErrTopicRecreated)
	}
}
