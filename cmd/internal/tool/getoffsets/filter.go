package getoffsets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// filter selects a partition if any rule does.
type filter []rule

type rule struct {
	topics    *topicpattern.Pattern
	from, end int64
}

// newFilter is that of --topic and --partitions.
func newFilter(topic, partitions string) (f filter, err error) {
	topics, err := topicpattern.Compile(topic)
	if err != nil {
		return nil, err
	}
	ids, err := cli.IDs("partitions", partitions)
	for _, id := range ids {
		f = append(f, rule{topics: topics, from: int64(id), end: int64(id) + 1})
	}
	if len(ids) == 0 {
		f = filter{{topics: topics, end: math.MaxInt64}}
	}
	return f, err
}

// parseFilter reads --topic-partitions.
func parseFilter(text string) (f filter, err error) {
	shape := regexp.MustCompile(`^([^:]*)(?::(\d{0,10})(-)?(\d{0,10}))?$`)
	for spec := range strings.SplitSeq(strings.TrimRight(text, ","), ",") {
		parts := shape.FindStringSubmatch(strings.TrimSpace(spec))
		if parts == nil {
			return nil, fmt.Errorf("--topic-partitions: %q is not such as a, a:1, a:1-3, a:1- or a:-3", spec)
		}
		topics, err := topicpattern.Compile(cmp.Or(parts[1], ".*"))
		if err != nil {
			return nil, err
		}
		from, fromErr := strconv.ParseInt(parts[2], 10, 64)
		end, endErr := strconv.ParseInt(parts[4], 10, 64)
		if isRange := parts[3] != ""; fromErr == nil && !isRange {
			end = from + 1
		} else if endErr != nil {
			end = math.MaxInt64
		}
		f = append(f, rule{topics: topics, from: from, end: end})
	}
	return f, nil
}

// partitions returns what it could find, also with an error. Finding none is one.
func (f filter) partitions(
	ctx context.Context, a *admin.Admin, excludeInternal bool,
) (partitions []client.TopicPartition, err error) {
	topics, err := a.ListTopics(ctx)
	if err != nil {
		return nil, err
	}
	rulesOf := map[string][]rule{}
	for _, topic := range topics {
		for _, r := range f {
			matches, err := r.topics.Match(topic.Name)
			if err != nil {
				return nil, err
			}
			if matches && !(topic.Internal && excludeInternal) {
				rulesOf[topic.Name] = append(rulesOf[topic.Name], r)
			}
		}
	}

	query := admin.TopicQuery{Names: slices.Collect(maps.Keys(rulesOf)), WithoutConfigs: true}
	for _, topic := range a.DescribeTopics(ctx, query) {
		err = errors.Join(err, topic.Err)
		for _, p := range topic.Partitions {
			covers := func(r rule) bool { return r.from <= int64(p.ID) && int64(p.ID) < r.end }
			if slices.ContainsFunc(rulesOf[topic.Name], covers) {
				partitions = append(partitions, client.TopicPartition{Topic: topic.Name, Partition: p.ID})
			}
		}
	}
	if unlisted := f.namesWithout(rulesOf); len(unlisted) > 0 || len(rulesOf) == 0 {
		err = errors.Join(err, a.CheckTopicsVisible(ctx, unlisted...))
	}
	if len(partitions) == 0 && err == nil {
		//nolint:staticcheck // Java's words
		return nil, errors.New("Could not match any topic-partitions with the specified filters")
	}
	return partitions, err
}

// namesWithout returns the plain names that matched no topic.
func (f filter) namesWithout(matched map[string][]rule) (unlisted []string) {
	for _, r := range f {
		names, plain := r.topics.Names()
		for _, name := range names {
			if plain && matched[name] == nil {
				unlisted = append(unlisted, name)
			}
		}
	}
	return unlisted
}
