package topics

import (
	"context"
	"time"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/lag"
	"github.com/kgo-cli/kgo/internal/ops/rate"
	"github.com/kgo-cli/kgo/internal/ops/usage"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// meters keep what --watch needs of its earlier samples.
type meters struct {
	ends   rate.Meter[client.TopicPartition]
	groups lag.Tracker
}

func (o *options) watch(ctx context.Context, a *admin.Admin) (output.Result, error) {
	topics, err := o.lookUp(ctx, a)
	if err != nil {
		return nil, err
	}
	topics, failures := readable(topics)
	ends := map[client.TopicPartition]int64{}
	for _, end := range a.ListOffsets(ctx, admin.LatestOffset, withLeader(topics)...) {
		failures.AddFor(end.TopicPartition.String(), end.Err)
		if end.Err == nil {
			ends[end.TopicPartition] = end.Offset
		}
	}
	sample := activity{Time: o.env.Now(), Topics: []topicActivity{}}
	o.meters.ends.Read(sample.Time, ends)

	// A user who may not see the groups still gets the rest, with the rates out unknown.
	groups, groupsErr := usage.Groups(ctx, a)
	readers := map[string][]lag.Trend{}
	for _, trend := range o.meters.groups.Add(o.env.Now(), groups) {
		readers[trend.Topic] = append(readers[trend.Topic], trend)
	}
	for _, topic := range topics {
		entry := topicActivity{Name: topic.Name, In: o.meters.ends.PerSecond(usage.PartitionsOf(topic)...)}
		entry.countProblems(topic)
		if groupsErr == nil {
			entry.Groups = output.List(readers[topic.Name])
			entry.Out = totalOut(entry.Groups)
		}
		sample.Topics = append(sample.Topics, entry)
	}
	return sample, failures.Err()
}

// withLeader leaves out the partitions that would only be waited for.
func withLeader(topics []admin.Topic) (partitions []client.TopicPartition) {
	for _, topic := range topics {
		for _, p := range topic.Partitions {
			if p.Leader != client.NoLeader {
				partitions = append(partitions, client.TopicPartition{Topic: topic.Name, Partition: p.ID})
			}
		}
	}
	return partitions
}

func totalOut(groups []lag.Trend) *float64 {
	var total float64
	for _, group := range groups {
		if group.Out == nil {
			return nil
		}
		total += *group.Out
	}
	return &total
}

type activity struct {
	Time   time.Time       `json:"time"`
	Topics []topicActivity `json:"topics"`
}

type topicActivity struct {
	Name string   `json:"name"`
	In   *float64 `json:"in_per_second"`
	// Out adds up the rates at which the Groups commit.
	Out             *float64    `json:"out_per_second"`
	Groups          []lag.Trend `json:"groups"`
	UnderReplicated int         `json:"under_replicated_partitions"`
	Unavailable     int         `json:"unavailable_partitions"`
}

func (t *topicActivity) countProblems(topic admin.Topic) {
	for _, p := range topic.Partitions {
		if p.Leader == client.NoLeader {
			t.Unavailable++
		} else if p.UnderReplicated() {
			t.UnderReplicated++
		}
	}
}

func (a activity) Java(p *output.Printer) { a.Table(p) }

func (a activity) Table(p *output.Printer) {
	table := output.NewTable("Topic", "In/s", "Out/s", "Groups", "Under-replicated", "Unavailable")
	for _, topic := range a.Topics {
		groups := output.Missing
		if topic.Groups != nil {
			groups = output.Number(len(topic.Groups))
		}
		table.Add(topic.Name, output.Optional(topic.In, output.Rate), output.Optional(topic.Out, output.Rate), groups,
			output.Number(topic.UnderReplicated), output.Number(topic.Unavailable))
	}
	p.Table(table)
}
