package consume

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
)

// layout is the cluster as of the last refresh.
type layout struct {
	client.Metadata
	seen    bool
	trouble error // why the last refresh failed, or does not show what there is to read
}

func (c *Consumer) keepMetadata() {
	keepRefreshing(c.lifetime, &c.config.Client, c.wantMetadata, c.refreshMetadata)
}

// keepRefreshing refreshes metadata when that is wanted, at MetadataMaxAge, and for as long as it is not complete.
func keepRefreshing(ctx context.Context, settings *client.Config, wanted wake.Signal, refresh func() (complete bool)) {
	if !wanted.Await(ctx) {
		return
	}
	for fruitless := 0; ctx.Err() == nil; {
		complete := refresh()
		fruitless++
		if complete {
			fruitless = 0
		}
		// Even after a success, since the broker that asked for it may be ahead of the one that responded.
		backoff.Sleep(ctx, backoff.Delay(settings.RetryBackoff, settings.RetryBackoffMax, fruitless))
		if complete {
			awaitSignal(ctx, wanted, settings.MetadataMaxAge)
		}
	}
}

// refreshMetadata reports whether everything that is wanted exists and has a leader.
func (c *Consumer) refreshMetadata() (complete bool) {
	c.mu.Lock()
	s := c.subscription
	query := client.MetadataQuery{
		Topics: c.watchedTopics(), AllTopics: s.match != nil, CreateTopics: c.config.CreateTopics && !c.readsToEnd(),
	}
	c.mu.Unlock()

	var metadata client.Metadata
	var topics []string
	var hidden error
	err := c.client.Retry(c.lifetime, func(ctx context.Context) (err error) {
		metadata, err = c.client.Metadata(ctx, query)
		topics = c.subscribedAmong(s, metadata)
		if err == nil && s.match != nil && len(topics) == 0 {
			hidden, err = c.mayNotSeeTopics(ctx)
		}
		if err != nil && ctx.Err() == nil {
			c.locked(func() { c.layout.trouble = err })
		}
		return err
	})

	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		// A cluster that has never responded is given up on after the API timeout. One that has is waited for.
		if c.lifetime.Err() == nil && (!c.layout.seen || !client.Retriable(err)) {
			c.fail(err)
		}
		return false
	}
	if !c.layout.seen {
		c.assignedAt = time.Now()
	}
	c.layout = layout{Metadata: metadata, seen: true, trouble: hidden}
	if s.serial != c.subscription.serial {
		return false
	}
	if hidden != nil && c.readsToEnd() {
		c.fail(hidden)
	}
	c.subscription.topics = topics
	return c.applyLayout()
}

// mayNotSeeTopics tells an empty list of topics from one that ACLs have emptied. Brokers leave out of a list what the
// user may not describe, but refuse a topic that is asked for by name, whether or not it exists.
func (c *Consumer) mayNotSeeTopics(ctx context.Context) (denial, err error) {
	name := "kgo-probe-" + rand.Text()
	metadata, err := c.client.Metadata(ctx, client.MetadataQuery{Topics: []string{name}})
	if err != nil || !errors.Is(metadata.Topic(name).Err, kafka.TopicAuthorizationFailed) {
		return nil, err
	}
	return fmt.Errorf("no topic matches the pattern, but this user may not see all topics: %w",
		&client.Error{Code: kafka.TopicAuthorizationFailed}), nil
}

func (c *Consumer) watchedTopics() []string {
	topics := map[string]bool{}
	for _, name := range c.subscription.names {
		topics[name] = true
	}
	for name := range c.member.assignedFrom.Topics {
		topics[name] = true
	}
	for tp := range c.partitions {
		topics[tp.Topic] = true
	}
	return slices.Sorted(maps.Keys(topics))
}

func (c *Consumer) subscribedAmong(s subscription, metadata client.Metadata) (topics []string) {
	if s.match == nil {
		return s.names
	}
	for _, topic := range metadata.Topics {
		excluded := topic.Internal && c.config.ExcludeInternal
		if !excluded && s.match(topic.Name) {
			topics = append(topics, topic.Name)
		}
	}
	return topics
}

func (c *Consumer) applyLayout() (complete bool) {
	c.followRecreatedTopics()
	complete = c.applySubscription()
	for _, part := range c.partitions {
		c.findLeader(part)
		if part.paused || part.finished {
			continue
		}
		_, err := c.layout.Partition(part.TopicPartition)
		if err != nil && !c.worthWaiting(err) {
			c.fault(part, err)
		}
		complete = complete && part.leader != nil
	}
	c.wantMember.Raise()
	c.wantPoll.Raise()
	return complete
}

// applySubscription reports whether all subscribed topics exist.
func (c *Consumer) applySubscription() (complete bool) {
	s := &c.subscription
	complete = true
	for _, name := range s.topics {
		topic := c.layout.Topic(name)
		if len(topic.Partitions) > 0 {
			continue
		}
		complete = false
		if topic.Err != nil && !c.worthWaiting(topic.Err) {
			c.fail(topic.Err)
		} else if c.readsToEnd() {
			c.layout.trouble = fmt.Errorf("topic %q: %w", name, errNoLeader)
		}
	}
	if !complete && c.readsToEnd() {
		return false // A topic whose partitions are not listed yet must not pass for one that has been read.
	}
	first := !s.known
	s.known = true
	if s.mode == subscribed && c.config.Group == "" {
		c.offerAll(first)
	}
	return complete
}

func (c *Consumer) subscribedPartitions() (all []client.TopicPartition) {
	for _, name := range c.subscription.topics {
		for _, p := range c.layout.Topic(name).Partitions {
			all = append(all, client.TopicPartition{Topic: name, Partition: p.ID})
		}
	}
	return all
}

// worthWaiting is false for a missing topic if the consumer reads to an end, which such a topic does not have.
func (c *Consumer) worthWaiting(err error) bool {
	return client.Retriable(err) && (!c.readsToEnd() || !errors.Is(err, kafka.UnknownTopicOrPartition))
}
