package topics

import (
	"context"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (o *options) describe(ctx context.Context) error {
	if o.output == cli.Java && o.ifExists && o.topicID != "" && !o.allTopics {
		o.env.Println("Only topic id will be used when both --topic and --topic-id are specified and topicId is not Uuid.ZERO_UUID")
	}
	names, err := o.namesToDescribe(ctx)
	if err != nil {
		return o.fail(err)
	}
	topics := o.admin.DescribeTopics(ctx, admin.TopicQuery{Names: names, PartitionsPerReply: o.partitionsPerReply})
	topics = slices.DeleteFunc(topics, func(topic admin.Topic) bool { return isMissing(topic.Err) || topic.Internal && o.excludeInternal })
	if err := o.noMatch(); len(topics) == 0 && err != nil {
		return o.fail(err)
	}

	if o.speaksAsOld() && !o.filter.byHealth() {
		keepOwnSettings(topics)
	}
	var shown []description
	for _, topic := range topics {
		if d, ok := o.filter.apply(topic); ok {
			shown = append(shown, d)
		}
	}
	switch o.output {
	case cli.Java:
		o.describeAsJava(shown)
	case cli.Table:
		o.describeAsTable(shown)
	case cli.JSON:
		o.describeAsJSON(shown)
	}
	for _, topic := range topics {
		if topic.Err != nil {
			err = o.fail(topic.Err)
		}
	}
	return err
}

func (o *options) byID() bool { return o.topicID != "" && o.topicID != client.TopicID{}.String() }

func (o *options) namesToDescribe(ctx context.Context) ([]string, error) {
	if o.byID() {
		id, err := client.ParseTopicID(o.topicID)
		if err != nil {
			return nil, err
		}
		all, err := o.admin.ListTopics(ctx)
		return namesOf(slices.DeleteFunc(all, func(topic admin.TopicListing) bool { return topic.ID != id })), err
	}
	if names, ok := o.spelledOut(); ok {
		return names, nil
	}
	topics, err := o.matching(ctx, false)
	return namesOf(topics), err
}

// filter holds the flags that narrow a description. A partition is shown if any of those for partitions applies.
type filter struct {
	underReplicated, unavailable, underMinISR, atMinISR bool
	overridden                                          bool
}

// description is a topic with the part of it that is to be shown.
type description struct {
	admin.Topic
	overrides []admin.Config
	shown     []admin.Partition
}

func (d description) replicationFactor() int {
	if len(d.Partitions) == 0 {
		return 0
	}
	return d.Partitions[0].ReplicationFactor()
}

func (f filter) byHealth() bool {
	return f.underReplicated || f.unavailable || f.underMinISR || f.atMinISR
}

func (f filter) apply(topic admin.Topic) (d description, ok bool) {
	d.Topic = topic
	d.overrides = slices.DeleteFunc(cli.InHashMapOrder(topic.Configs, func(c admin.Config) string { return c.Name }),
		func(c admin.Config) bool { return c.IsDefault() })
	switch {
	case topic.Err != nil:
		return d, true
	case f.overridden:
		return d, len(d.overrides) > 0
	}
	minISR := topic.MinISR()
	for _, p := range topic.Partitions {
		leaderless := p.Leader == client.NoLeader
		if !f.byHealth() || f.underReplicated && p.UnderReplicated() || f.unavailable && leaderless ||
			f.underMinISR && (leaderless || len(p.ISR) < minISR) || f.atMinISR && len(p.ISR) == minISR {
			d.shown = append(d.shown, p)
		}
	}
	return d, len(d.shown) > 0
}
