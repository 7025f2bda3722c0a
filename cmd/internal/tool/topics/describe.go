package topics

import (
	"context"
	"slices"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/hashorder"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (o *options) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	if o.ifExists && o.topicID != "" && !o.allTopics {
		o.env.SayAsJava("Only topic id will be used when both --topic and --topic-id are specified and topicId is not " +
			"Uuid.ZERO_UUID")
	}
	topics, err := o.lookUp(ctx, a)
	if err != nil {
		return nil, err
	}
	if o.sizes {
		return o.measure(ctx, a, topics)
	}

	result := description{Topics: []describedTopic{}, filter: o.filter, asOld: o.speaksAsOld()}
	if result.asOld && !o.filter.byHealth() {
		keepOwnSettings(topics)
	}
	var failures cli.Failures
	var unknownSettings error
	for _, topic := range topics {
		if o.filter.needsSettings() && topic.Err == nil {
			topic.Err = topic.ConfigsErr
		} else if topic.ConfigsErr != nil {
			unknownSettings = topic.ConfigsErr
		}
		if described, shown := o.filter.apply(topic); shown {
			result.Topics = append(result.Topics, described)
		}
		failures.Add(topic.Err)
	}
	if unknownSettings != nil {
		o.env.LogWarning("settings are left out: " + unknownSettings.Error())
	}
	return result, failures.Err()
}

// lookUp describes the selected topics. One that was deleted since it was listed is left out.
func (o *options) lookUp(ctx context.Context, a *admin.Admin) ([]admin.Topic, error) {
	names, err := o.namesToDescribe(ctx, a)
	if err != nil {
		return nil, err
	}
	topics := a.DescribeTopics(ctx, admin.TopicQuery{Names: names, PartitionsPerReply: o.partitionsPerReply})
	topics = slices.DeleteFunc(topics, func(topic admin.Topic) bool {
		return isMissing(topic.Err) || topic.Internal && o.excludeInternal
	})
	if len(topics) == 0 {
		return nil, o.noMatch(ctx, a)
	}
	return topics, nil
}

// readable parts the topics that could be described from the errors of the others.
func readable(topics []admin.Topic) (good []admin.Topic, failures cli.Failures) {
	for _, topic := range topics {
		failures.Add(topic.Err)
		if topic.Err == nil {
			good = append(good, topic)
		}
	}
	return good, failures
}

// filter holds the flags that narrow a description. A partition is shown if any of those for partitions applies.
type filter struct {
	underReplicated, unavailable, underMinISR, atMinISR bool
	overridden                                          bool
}

func (f *filter) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&f.underReplicated, "under-replicated-partitions", false, "only partitions with a replica out of sync")
	flags.BoolVar(&f.unavailable, "unavailable-partitions", false, "only partitions without a leader")
	flags.BoolVar(&f.underMinISR, "under-min-isr-partitions", false,
		"only partitions with fewer replicas in sync than min.insync.replicas")
	flags.BoolVar(&f.atMinISR, "at-min-isr-partitions", false, "only partitions with exactly min.insync.replicas in sync")
	flags.BoolVar(&f.overridden, "topics-with-overrides", false,
		"only topics with a setting that is not the default, without their partitions")
}

func (*filter) check(rules *cli.Rules) {
	byHealth := []string{
		"under-replicated-partitions", "unavailable-partitions", "under-min-isr-partitions", "at-min-isr-partitions",
	}
	rules.Excludes("topics-with-overrides", byHealth...)
	for _, flag := range append(byHealth, "topics-with-overrides") {
		rules.Needs(flag, "describe")
		rules.Excludes(flag, "sizes", "watch")
	}
}

func (f *filter) byHealth() bool {
	return f.underReplicated || f.unavailable || f.underMinISR || f.atMinISR
}

func (f *filter) needsSettings() bool { return f.underMinISR || f.atMinISR || f.overridden }

func (f *filter) apply(topic admin.Topic) (d describedTopic, shown bool) {
	overrides := hashorder.Sorted(topic.Configs, func(c admin.Config) string { return c.Name })
	d = describedFrom(topic, slices.DeleteFunc(overrides, admin.Config.IsDefault))
	switch {
	case topic.Err != nil:
		return d, true
	case f.overridden:
		return d, len(d.overrides) > 0
	}
	for _, p := range topic.Partitions {
		if f.shows(p, d.minISR) {
			d.Partitions = append(d.Partitions, partitionFrom(p))
		}
	}
	return d, len(d.Partitions) > 0
}

func (f *filter) shows(p admin.Partition, minISR int) bool {
	leaderless := p.Leader == client.NoLeader
	return !f.byHealth() || f.underReplicated && p.UnderReplicated() || f.unavailable && leaderless ||
		f.underMinISR && (leaderless || len(p.ISR) < minISR) || f.atMinISR && len(p.ISR) == minISR
}
