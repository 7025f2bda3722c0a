package client

import (
	"context"
	"maps"
	"slices"
)

// Metadata asks the cluster. The answer never comes from a cache.
//
// With query.From set, it is that broker's own view. Otherwise it never goes back behind what the client has seen:
// if it has a lower leader epoch or another topic id, or lacks a known topic, other brokers are asked too. After a
// failure, or an answer that holds nothing new, the next call goes to another broker.
//
// With [Config.BootstrapControllers], Brokers lists the controllers, and topics cannot be asked for.
func (c *Client) Metadata(ctx context.Context, query MetadataQuery) (Metadata, error) {
	answer, err := c.askView(ctx, query)
	rebootstrapped := c.rebootstrapIfDue(ctx, err)
	if rebootstrapped {
		answer, err = c.askView(ctx, query)
	}
	switch {
	case err != nil:
		if query.From == AnyBroker() {
			c.preferAnotherBroker()
		}
		return Metadata{}, err
	case query.From != AnyBroker():
		c.learnFromNamedBroker(answer)
		return answer.Metadata, nil
	}
	accepted := c.acceptIfConsistent(query, answer)
	if accepted {
		return answer.Metadata, nil
	}

	views, allAnswered := c.askOtherBrokers(ctx, query, answer)
	if err := ctx.Err(); err != nil {
		return Metadata{}, err
	}
	return c.acceptNewest(query, views, allAnswered), nil
}

// learnFromNamedBroker only adds to what is known, because the view has not been checked against another.
func (c *Client) learnFromNamedBroker(answer view) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, broker := range answer.Brokers {
		if _, known := c.brokers[broker.ID]; !known {
			c.brokers[broker.ID] = broker
		}
	}
	for _, topic := range answer.Topics {
		if known := c.topics[topic.Name]; topic.Err == nil && (known == nil || known.mayBe(topic.ID)) {
			c.learnTopic(topic)
		}
	}
}

func (c *Client) acceptIfConsistent(query MetadataQuery, answer view) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.contradicted(query, answer) {
		return false
	}
	c.learnBrokers(answer)
	var news, failed bool
	for _, topic := range answer.Topics {
		if topic.Err != nil {
			failed = true
			continue
		}
		learned := c.learnTopic(topic)
		news = news || learned
	}
	// Callers ask again because a request failed. If this broker has nothing new to say, it may be the one behind.
	if failed || !news && (query.AllTopics || len(query.Topics) > 0) {
		c.rotate(answer.from)
	}
	return true
}

// contradicted reports whether an answer goes against a known topic. The caller holds c.mu.
func (c *Client) contradicted(query MetadataQuery, answer view) bool {
	for _, name := range c.namesCovered(query) {
		if known := c.topics[name]; known != nil && known.contradicts(answer.Topic(name)) {
			return true
		}
	}
	return false
}

// namesCovered are the topics of which an answer's silence means that they do not exist. The caller holds c.mu.
func (c *Client) namesCovered(query MetadataQuery) []string {
	if query.AllTopics {
		return slices.Collect(maps.Keys(c.topics))
	}
	return query.Topics
}

// acceptNewest settles a contradiction by the views of several brokers.
func (c *Client) acceptNewest(query MetadataQuery, views []view, allAnswered bool) Metadata {
	c.mu.Lock()
	defer c.mu.Unlock()
	consistent := slices.IndexFunc(views, func(v view) bool { return !c.contradicted(query, v) })
	newest := views[max(consistent, 0)]
	c.learnBrokers(newest)
	c.preferred = newest.from
	if consistent < 0 {
		c.rotate(newest.from)
	}
	newest.Topics = c.mergeTopics(views)

	for _, name := range c.namesCovered(query) {
		known, topic := c.topics[name], newest.Topic(name)
		if known == nil || !known.contradicts(topic) {
			continue
		}
		// Without ids, a topic that was made again shows only in that every broker has lower epochs.
		if isMissing(topic) || !known.mayBe(topic.ID) || allAnswered && !known.comparableByID(topic.ID) {
			delete(c.topics, name)
		}
	}
	for i := range newest.Topics {
		if topic := &newest.Topics[i]; topic.Err == nil {
			c.learnTopic(*topic)
			c.topics[topic.Name].correct(topic)
		}
	}
	return c.withEveryLeader(newest.Metadata)
}

// withEveryLeader lists the leaders that came from a hint or another view among the brokers. The caller holds c.mu.
func (c *Client) withEveryLeader(metadata Metadata) Metadata {
	for _, topic := range metadata.Topics {
		for _, partition := range topic.Partitions {
			at, listed := slices.BinarySearchFunc(metadata.Brokers, Broker{ID: partition.Leader}, compareBrokers)
			if broker, known := c.brokers[partition.Leader]; known && !listed {
				metadata.Brokers = slices.Insert(metadata.Brokers, at, broker)
			}
		}
	}
	return metadata
}

// learnBrokers takes an answer's list of live brokers. The caller holds c.mu.
func (c *Client) learnBrokers(answer view) {
	c.live = slices.Clone(answer.Brokers)
	for _, broker := range answer.Brokers {
		c.brokers[broker.ID] = broker
		if broker.ID == answer.controller {
			c.routes[Controller()] = broker
		}
	}
}
