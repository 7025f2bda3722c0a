package consume

import (
	"context"
	"fmt"

	"github.com/kgo-cli/kgo/pkg/client"
)

// route gives each assigned partition to its leader's fetcher. The caller holds c.mu.
func (c *ShareConsumer) route() {
	if c.lifetime.Err() != nil {
		return
	}
	names := map[client.TopicID]string{}
	for _, topic := range c.layout.Topics {
		names[topic.ID] = topic.Name
	}
	for _, f := range c.fetchers {
		clear(f.assigned)
	}
	c.unrouted = nil
	for id, partitions := range c.member.assignment {
		name, known := names[id]
		if !known {
			c.unrouted = fmt.Errorf("the assigned topic with the id %v: %w", id, errNoLeader)
			continue
		}
		for _, partition := range partitions {
			tp := client.TopicPartition{Topic: name, Partition: partition}
			found, err := c.layout.Partition(tp)
			if err != nil || found.Leader == client.NoLeader {
				c.unrouted = fmt.Errorf("%v: %w", tp, errNoLeader)
				continue
			}
			c.fetcherFor(found.Leader).assigned[sharePartition{TopicPartition: tp, topicID: id}] = true
		}
	}
	c.grantTurns()
}

func (c *ShareConsumer) keepMetadata() {
	keepRefreshing(c.lifetime, &c.config.Client, c.wantMetadata, c.refreshMetadata)
}

// refreshMetadata reports whether all topics exist, and every assigned partition has a leader.
func (c *ShareConsumer) refreshMetadata() (complete bool) {
	query := client.MetadataQuery{CreateTopics: c.config.CreateTopics}
	c.locked(func() { query.Topics = c.topics })
	var metadata client.Metadata
	err := c.client.Retry(c.lifetime, func(ctx context.Context) (err error) {
		metadata, err = c.client.Metadata(ctx, query)
		if err != nil && ctx.Err() == nil {
			c.locked(func() { c.layout.trouble = err })
		}
		return err
	})

	c.mu.Lock()
	defer c.mu.Unlock()
	if err != nil {
		if c.lifetime.Err() == nil && (!c.layout.seen || !client.Retriable(err)) {
			c.fail(err)
		}
		return false
	}
	c.layout = layout{Metadata: metadata, seen: true}
	c.route()
	complete = c.unrouted == nil
	for _, name := range query.Topics {
		topic := metadata.Topic(name)
		complete = complete && topic.Err == nil
		if topic.Err != nil && !client.Retriable(topic.Err) {
			c.fail(topic.Err)
		}
	}
	if c.member.epoch != joiningEpoch && c.awaitsAssignment() {
		c.wantHeartbeat.Raise()
	}
	return complete
}
