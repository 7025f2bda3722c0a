package streamsgroups

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// cleanup deletes the internal topics of groups that have been reset or deleted. It is then the result too, around
// that of the reset or deletion.
type cleanup struct {
	env     *cli.Env
	planned map[string][]string
	// announce is true where Java says that it has deleted them.
	announce bool

	first    output.Result
	groups   []string
	topics   []deletedTopic
	failures cli.Failures
}

type deletedTopic struct {
	Group string `json:"group"`
	Topic string `json:"topic"`
	output.Status
}

// planCleanup finds the topics while the groups still know them, and has their deletion confirmed.
func (o *options) planCleanup(ctx context.Context, a *admin.Admin, ids []string) (*cleanup, error) {
	c := &cleanup{env: o.Env, planned: map[string][]string{}}
	if !o.allInternalTopics && o.internalTopics == nil {
		return c, nil
	}
	var all []string
	for _, group := range a.DescribeStreamsGroups(ctx, ids...) {
		if group.Err != nil && !errors.Is(group.Err, kafka.GroupIdNotFound) { // That one is reported in its turn.
			return nil, group.Err
		}
		c.planned[group.ID] = slices.DeleteFunc(group.InternalTopics(), func(topic string) bool {
			return !o.allInternalTopics && !slices.Contains(o.internalTopics, topic)
		})
		all = append(all, c.planned[group.ID]...)
	}
	for _, topic := range o.internalTopics {
		if !slices.Contains(all, topic) {
			return nil, fmt.Errorf("%q is not an internal topic of %s", topic, strings.Join(ids, " or "))
		}
	}
	if len(all) == 0 {
		return c, nil
	}
	return c, o.Cluster.Confirm(ctx, "delete "+output.Count(len(all), "internal topic"), all...)
}

func (c *cleanup) run(ctx context.Context, a *admin.Admin, group string) {
	if len(c.planned[group]) == 0 {
		return
	}
	c.groups = append(c.groups, group)
	for _, topic := range a.DeleteTopics(ctx, c.planned[group]...) {
		status := output.StatusOf(topic.Err, c.env.Done("deleted"))
		if errors.Is(topic.Err, kafka.UnknownTopicOrPartition) { // An earlier reset has deleted it.
			status = output.StatusOf(nil, "absent")
		} else {
			c.failures.AddFor(fmt.Sprintf("deleting an internal topic of group %q", group), topic.Err)
		}
		c.topics = append(c.topics, deletedTopic{Group: group, Topic: topic.Name, Status: status})
	}
}

func (c *cleanup) after(first output.Result, err error) (output.Result, error) {
	if len(c.topics) == 0 {
		return first, err
	}
	c.first = first
	return c, append(cli.Failures{err}, c.failures...).Err()
}

func (c *cleanup) Java(p *output.Printer) {
	c.first.Java(p)
	if c.announce && c.failures == nil {
		p.Printf("Deletion of associated internal topics of the streams groups ('%s') was successful.\n",
			strings.Join(c.groups, "', '"))
	}
}

func (c *cleanup) Table(p *output.Printer) {
	c.first.Table(p)
	table := output.NewTable("Group", "Internal topic", "Status")
	for _, topic := range c.topics {
		table.Add(topic.Group, topic.Topic, topic.Status.Status)
	}
	p.Table(table)
}

// MarshalJSON adds a member to the first result's document.
func (c *cleanup) MarshalJSON() ([]byte, error) {
	first := strings.TrimSuffix(output.CompactJSON(c.first), "}")
	return []byte(first + `,"internal_topics":` + output.CompactJSON(c.topics) + "}"), nil
}
