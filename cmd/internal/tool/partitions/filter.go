package partitions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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

func (o *offsetsOptions) filter() (f filter, err error) {
	if o.rules != "" {
		return parseRules(o.rules)
	}
	topics, err := topicpattern.Compile(o.topic)
	ids, idsErr := cli.IDs("partitions", o.partitions)
	for _, id := range ids {
		f = append(f, rule{topics, int64(id), int64(id) + 1})
	}
	if len(ids) == 0 {
		f = filter{{topics, 0, math.MaxInt64}}
	}
	return f, cmp.Or(err, idsErr)
}

func parseRules(text string) (f filter, err error) {
	shape := regexp.MustCompile(`^([^:]*)(?::(\d{0,10})(-)?(\d{0,10}))?$`)
	for spec := range strings.SplitSeq(strings.TrimRight(text, ","), ",") {
		parts := shape.FindStringSubmatch(strings.TrimSpace(spec))
		if parts == nil {
			return nil, fmt.Errorf("--topic-partitions: %q is not such as a, a:1, a:1-3, a:1- or a:-3", spec)
		}
		r := rule{end: math.MaxInt64}
		if r.topics, err = topicpattern.Compile(cmp.Or(parts[1], ".*")); err != nil {
			return nil, err
		}
		if r.from, err = strconv.ParseInt(parts[2], 10, 64); err == nil && parts[3] == "" {
			r.end = r.from + 1
		} else if end, err := strconv.ParseInt(parts[4], 10, 64); err == nil {
			r.end = end
		}
		f = append(f, r)
	}
	return f, nil
}

// selected returns what it could find, also with an error.
func (f filter) selected(ctx context.Context, a *admin.Admin, excludeInternal bool) (partitions []client.TopicPartition, err error) {
	topics, err := a.ListTopics(ctx)
	var names []string
	rulesOf := map[string][]rule{}
	for _, topic := range topics {
		for _, r := range f {
			if matches, err := r.topics.Match(topic.Name); err != nil {
				return nil, err
			} else if matches && !(topic.Internal && excludeInternal) {
				names, rulesOf[topic.Name] = append(names, topic.Name), append(rulesOf[topic.Name], r)
			}
		}
	}
	for _, topic := range a.DescribeTopics(ctx, admin.TopicQuery{Names: names, WithoutConfigs: true}) {
		err = errors.Join(err, topic.Err)
		for _, p := range topic.Partitions {
			if slices.ContainsFunc(rulesOf[topic.Name], func(r rule) bool { return r.from <= int64(p.ID) && int64(p.ID) < r.end }) {
				partitions = append(partitions, client.TopicPartition{Topic: topic.Name, Partition: p.ID})
			}
		}
	}
	return partitions, err
}
