package consume

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
)

// layout is the cluster as of the last refresh.
type layout struct {
	client.Metadata
	seen    bool
	trouble error // why the last refresh failed
}

// keepMetadata refreshes the topics in use when asked to, at MetadataMaxAge, and for as long as one lacks a leader.
func (c *Consumer) keepMetadata() {
	settings := &c.config.Client
	if !c.wantMetadata.Await(c.lifetime) {
		return
	}
	for fruitless := 0; c.lifetime.Err() == nil; {
		if fruitless++; c.refreshMetadata() {
			fruitless = 0
		}
		// Even after a success, since the broker that asked for it may be ahead of the one that answered.
		backoff.Sleep(c.lifetime, backoff.Delay(settings.RetryBackoff, settings.RetryBackoffMax, fruitless))
		if fruitless == 0 {
			select {
			case <-c.wantMetadata:
			case <-time.After(settings.MetadataMaxAge):
			case <-c.lifetime.Done():
			}
		}
	}
}

// refreshMetadata reports whether everything that is wanted exists and has a leader.
func (c *Consumer) refreshMetadata() (complete bool) {
	c.mu.Lock()
	s, seen := c.subscription, c.layout.seen
	query := client.MetadataQuery{Topics: c.watchedTopics(), AllTopics: s.match != nil, CreateTopics: c.config.CreateTopics}
	c.mu.Unlock()

	var metadata client.Metadata
	ask := func(ctx context.Context) (err error) {
		if metadata, err = c.client.Metadata(ctx, query); ctx.Err() == nil {
			c.mu.Lock()
			c.layout.trouble = err
			c.mu.Unlock()
		}
		return err
	}
	// A cluster that has never answered is given up on after the API timeout. One that has is waited for.
	err := c.client.Retry(c.lifetime, ask)
	topics := c.subscribedAmong(s, metadata)

	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		if c.lifetime.Err() == nil && (!seen || !client.Retriable(err)) {
			c.fail(err)
		}
		return false
	}
	c.layout.Metadata, c.layout.seen = metadata, true
	if s.serial != c.subscription.serial {
		return false
	}
	c.subscription.topics, c.subscription.known = topics, true
	return c.applyLayout(!s.known)
}

func (c *Consumer) watchedTopics() []string {
	topics := slices.AppendSeq(slices.Clone(c.subscription.names), maps.Keys(c.member.assignedFrom))
	for tp := range c.partitions {
		topics = append(topics, tp.Topic)
	}
	slices.Sort(topics)
	return slices.Compact(topics)
}

func (c *Consumer) subscribedAmong(s subscription, metadata client.Metadata) (topics []string) {
	if s.match == nil {
		return s.names
	}
	for _, topic := range metadata.Topics {
		if !(topic.Internal && c.config.ExcludeInternal) && s.match(topic.Name) {
			topics = append(topics, topic.Name)
		}
	}
	return topics
}

func (c *Consumer) applyLayout(newSubscription bool) (complete bool) {
	complete = true
	var all []client.TopicPartition
	for _, name := range c.subscription.topics {
		topic := c.layout.Topic(name)
		if complete = complete && len(topic.Partitions) > 0; topic.Err != nil && !c.worthWaiting(topic.Err) {
			c.fail(topic.Err)
		}
		for _, p := range topic.Partitions {
			all = append(all, client.TopicPartition{Topic: name, Partition: p.ID})
		}
	}
	if c.subscription.mode == subscribed && c.config.Group == "" {
		c.offerAll(all, newSubscription)
	}
	for _, part := range c.partitions {
		c.place(part)
		if _, err := c.layout.Partition(part.TopicPartition); err != nil && !c.worthWaiting(err) && !part.paused && !part.finished {
			c.fault(part, err)
		}
		complete = complete && (part.leader != nil || part.paused || part.finished)
	}
	c.wantMember.Raise()
	c.wantPoll.Raise()
	return complete
}

// worthWaiting is false for a missing topic if the consumer reads to an end, which such a topic does not have.
func (c *Consumer) worthWaiting(err error) bool {
	return client.Retriable(err) && (c.config.Until.kind == nowhere || !errors.Is(err, kafka.UnknownTopicOrPartition))
}

// place points a partition at its leader.
func (c *Consumer) place(part *partition) {
	var leader *link
	found, err := c.layout.Partition(part.TopicPartition)
	if err != nil {
		found.LeaderEpoch = part.leaderEpoch
	} else if found.Leader != client.NoLeader {
		leader = c.linkTo(found.Leader)
	}
	if leader == nil {
		c.wantMetadata.Raise()
	}
	if leader != part.leader || found.LeaderEpoch != part.leaderEpoch {
		part.leader, part.leaderEpoch = leader, found.LeaderEpoch
		c.fetchFrom(part, leader)
	}
}
