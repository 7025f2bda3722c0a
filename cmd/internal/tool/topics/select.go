package topics

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// matching returns the topics that --topic selects, or all if it is not given. With literally, a plain name
// such as a.b selects itself alone, and not a-b.
func (o *options) matching(ctx context.Context, a *admin.Admin, literally bool) ([]admin.TopicListing, error) {
	pattern, err := topicpattern.Compile(o.pattern())
	if err != nil {
		return nil, err
	}
	names, plain := pattern.Names()
	all, err := a.ListTopics(ctx)
	if err != nil {
		return nil, err
	}
	var selected []admin.TopicListing
	for _, topic := range all {
		matches := slices.Contains(names, topic.Name)
		if !literally || !plain {
			matches, err = pattern.Match(topic.Name)
		}
		if err != nil {
			return nil, err
		}
		if matches && !(topic.Internal && o.excludeInternal) {
			selected = append(selected, topic)
		}
	}
	return selected, nil
}

func (o *options) pattern() string {
	if o.allTopics {
		return ".*"
	}
	return o.topic
}

// plainNames returns the names in --topic, and none if it is more of a pattern than by its dots.
func (o *options) plainNames() []string {
	pattern, err := topicpattern.Compile(o.pattern())
	if err != nil || o.byID() {
		return nil
	}
	names, _ := pattern.Names()
	return names
}

func (o *options) byID() bool { return o.topicID != "" && o.topicID != client.TopicID{}.String() }

func (o *options) namesToDescribe(ctx context.Context, a *admin.Admin) ([]string, error) {
	if o.byID() {
		id, err := client.ParseTopicID(o.topicID)
		if err != nil {
			return nil, err
		}
		all, err := a.ListTopics(ctx)
		return namesOf(slices.DeleteFunc(all, func(topic admin.TopicListing) bool { return topic.ID != id })), err
	}
	if names := o.plainNames(); names != nil && !strings.Contains(o.topic, ".") {
		return names, nil // No other could match, which spares a large cluster's list.
	}
	topics, err := o.matching(ctx, a, false)
	return namesOf(topics), err
}

// targets returns the topics that a change applies to. It fails if ACLs hide one that was named, which would
// otherwise be passed over as missing.
func (o *options) targets(ctx context.Context, a *admin.Admin) ([]string, error) {
	topics, err := o.matching(ctx, a, true)
	switch {
	case err != nil:
		return nil, err
	case len(topics) == 0:
		return nil, o.noMatch(ctx, a)
	case len(topics) < len(o.plainNames()):
		err = a.CheckTopicsVisible(ctx, o.plainNames()...)
	}
	return namesOf(topics), err
}

func namesOf(topics []admin.TopicListing) []string {
	return output.Map(topics, func(topic admin.TopicListing) string { return topic.Name })
}

// noMatch is nil if it is fine that nothing was found.
func (o *options) noMatch(ctx context.Context, a *admin.Admin) error {
	if o.allTopics && !o.byID() && !o.filter.byHealth() {
		o.warnIfHidden(ctx, a)
		return nil
	}
	if err := a.CheckTopicsVisible(ctx, o.plainNames()...); err != nil {
		return err
	}
	switch {
	case o.ifExists:
		return nil
	case o.byID():
		return missingError{"TopicId", o.topicID}
	case o.allTopics:
		return nil
	default:
		return missingError{"Topic", o.topic}
	}
}

func (o *options) warnIfHidden(ctx context.Context, a *admin.Admin) {
	if hidden := a.CheckTopicsVisible(ctx, o.plainNames()...); hidden != nil {
		o.env.LogWarning(hidden.Error())
	}
}

// missingError has the words that scripts match, which are Java's.
type missingError struct{ kind, name string }

func (e missingError) Error() string {
	return fmt.Sprintf("%s '%s' does not exist as expected", e.kind, e.name)
}

func (missingError) Is(target error) bool { return isMissing(target) }

func isMissing(err error) bool { return errors.Is(err, kafka.UnknownTopicOrPartition) }
