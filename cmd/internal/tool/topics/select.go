package topics

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// matching returns the topics that --topic selects, or all if it is not given. With literally, a plain name
// such as a.b selects itself alone, and not a-b.
func (o *options) matching(ctx context.Context, literally bool) ([]admin.TopicListing, error) {
	pattern, err := topicpattern.Compile(o.pattern())
	if err != nil {
		return nil, err
	}
	names, plain := pattern.Names()
	all, err := o.admin.ListTopics(ctx)
	if err != nil {
		return nil, err
	}
	var selected []admin.TopicListing
	for _, topic := range all {
		matches := slices.Contains(names, topic.Name)
		if !literally || !plain {
			if matches, err = pattern.Match(topic.Name); err != nil {
				return nil, err
			}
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

// spelledOut returns the topics that --topic names, if no other could match. That spares a large cluster's list.
func (o *options) spelledOut() (names []string, ok bool) {
	pattern, err := topicpattern.Compile(o.pattern())
	if err != nil || strings.Contains(o.topic, ".") {
		return nil, false
	}
	return pattern.Names()
}

// targets returns the topics that a change applies to.
func (o *options) targets(ctx context.Context) ([]string, error) {
	topics, err := o.matching(ctx, true)
	if err == nil && len(topics) == 0 {
		err = o.noMatch()
	}
	return namesOf(topics), err
}

func namesOf(topics []admin.TopicListing) (names []string) {
	for _, topic := range topics {
		names = append(names, topic.Name)
	}
	return names
}

// missingError has the words that scripts match, which are Java's.
type missingError struct{ kind, name string }

func (e missingError) Error() string {
	return fmt.Sprintf("%s '%s' does not exist as expected", e.kind, e.name)
}

// noMatch is nil if it is fine that nothing was found.
func (o *options) noMatch() error {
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

func isMissing(err error) bool { return errors.Is(err, kafka.UnknownTopicOrPartition) }
