package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/suggest"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// patience is how long a list of names may take that is only a help to someone at a prompt.
const patience = 2 * time.Second

// LiveNames returns, for --topic or --group, the names that the cluster has, and none if it does not answer at once.
func LiveNames(ctx context.Context, cluster Connection, flag string) []string {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	a, err := cluster.Admin(ctx)
	if err != nil {
		return nil
	}
	if flag == "group" {
		groups, _ := a.ListGroups(ctx, admin.GroupFilter{})
		return output.Map(groups, func(group admin.GroupListing) string { return group.ID })
	}
	topics, _ := a.ListTopics(ctx)
	return output.Map(topics, func(topic admin.TopicListing) string { return topic.Name })
}

// suggestNames follows the failure to find a topic or a group with the name that was probably meant.
func (c *invocation) suggestNames(ctx context.Context, flags *pflag.FlagSet, failure error) {
	for name, missing := range map[string]error{"topic": kafka.UnknownTopicOrPartition, "group": kafka.GroupIdNotFound} {
		if c.env.AsJavaTool || c.Cluster == nil || !flags.Changed(name) || !errors.Is(failure, missing) {
			continue
		}
		known := LiveNames(ctx, c.Cluster, name)
		for _, typed := range valuesOf(flags.Lookup(name)) {
			if name == "topic" {
				typed, _, _ = strings.Cut(typed, ":")
			}
			if closest := suggest.Closest(typed, known); closest != "" {
				c.env.Notice(fmt.Sprintf("Did you mean --%s %s?", name, output.Harmless(closest)))
			}
		}
	}
}

// WarnOfTypos names the keys that are nearly those of a resource's settings. Brokers take any key for themselves,
// and delete any key from anything, without a word.
func (e *Env) WarnOfTypos(ctx context.Context, a *admin.Admin, like admin.Resource, keys []string) {
	if e.AsJavaTool || like.Name == "" { // The brokers' default lists only what is set.
		return
	}
	known := output.Map(a.DescribeConfigs(ctx, like)[0].Configs, func(c admin.Config) string { return c.Name })
	for _, key := range slices.Sorted(slices.Values(keys)) {
		if hint := suggest.Hint(key, known); hint != "" {
			e.LogWarning("the cluster lists no setting " + output.Harmless(key) + hint)
		}
	}
}
