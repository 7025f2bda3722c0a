package copyjob

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// plan is what a job has found on both sides.
type plan struct {
	job       *Job
	admin     *admin.Admin // of the target
	clusterID string       // of the source
	routes    []*route     // by the source's name
	spans     map[client.TopicPartition]move.Span
	brokers   int
	// progressTopic is to be created, unless it exists.
	progressTopic targetTopic
}

// route is a topic's way from the source to the target.
type route struct {
	source move.Topic
	target targetTopic
	// creation is nil if the target had the topic.
	creation *admin.NewTopic
	leftOut  []LeftOut
}

// targetTopic is a topic as it is, or else as it will be.
type targetTopic struct {
	name, id   string
	exists     bool
	partitions int32
	settings   map[string]string
}

func (t targetTopic) maxBytes() int {
	const kafkaDefault = 1_000_012 // the lowest that a release has had
	size, _ := strconv.Atoi(t.settings["max.message.bytes"])
	return cmp.Or(size, kafkaDefault)
}

func (t targetTopic) compacts() bool {
	return strings.Contains(t.settings["cleanup.policy"], "compact")
}

func (p *plan) route(topic string) *route {
	i, _ := slices.BinarySearchFunc(p.routes, topic, func(r *route, name string) int {
		return cmp.Compare(r.source.Name, name)
	})
	if i == len(p.routes) || p.routes[i].source.Name != topic {
		return nil
	}
	return p.routes[i]
}

func (p *plan) partitions() (partitions []client.TopicPartition) {
	for _, r := range p.routes {
		partitions = append(partitions, r.source.List()...)
	}
	return partitions
}

func (p *plan) key(tp client.TopicPartition) progressKey {
	r := p.route(tp.Topic)
	return progressKey{
		Job: p.job.Name, Cluster: p.clusterID, Topic: tp.Topic, TopicID: r.source.ID, Partition: tp.Partition,
		Target: r.target.name, TargetID: r.target.id,
	}
}

// Plan looks at both sides, changes nothing, and refuses a copy that would not be true to its source.
func (j *Job) Plan(ctx context.Context) error {
	p, progress, err := j.survey(ctx)
	if err != nil {
		return err
	}
	for _, r := range p.routes {
		if err := p.planTopic(ctx, r); err != nil {
			return fmt.Errorf("topic %q on the target: %w", r.target.name, err)
		}
	}
	states, err := p.resume(ctx, p.partitions(), progress, p.spans)
	if err != nil {
		return err
	}
	if err := p.checkTargets(ctx, progress); err != nil {
		return err
	}
	p.warn(states)
	j.plan = p
	j.latest = progress
	return nil
}

// survey returns a plan that has yet to say how the missing topics are made.
func (j *Job) survey(ctx context.Context) (*plan, saved, error) {
	catalog, err := j.Source.Describe(ctx)
	if err != nil {
		return nil, nil, err
	}
	if j.ToTopic != "" && len(catalog.Topics) > 1 {
		return nil, nil, fmt.Errorf("--to-topic takes one topic, and the source has %d: choose one with --topic",
			len(catalog.Topics))
	}
	p := &plan{job: j, admin: admin.New(j.Target.Client), clusterID: catalog.ClusterID}
	cluster, err := p.admin.DescribeCluster(ctx)
	if err != nil {
		return nil, nil, fmt.Errorf("the target: %w", err)
	}
	p.brokers = len(cluster.Brokers)
	for _, topic := range catalog.Topics {
		p.routes = append(p.routes, &route{source: topic, target: targetTopic{name: cmp.Or(j.ToTopic, topic.Name)}})
	}
	p.progressTopic.name = j.ProgressTopic
	if err := p.describeTargets(ctx); err != nil {
		return nil, nil, err
	}
	for _, r := range p.routes {
		sameName := cluster.ID == catalog.ClusterID && r.target.exists && r.target.name == r.source.Name
		switch {
		case r.target.name == j.ProgressTopic:
			return nil, nil, fmt.Errorf("%s holds the progress of jobs, and cannot be a target", j.ProgressTopic)
		case sameName && r.target.id == r.source.ID && (r.source.ID != "" || !catalog.Stored):
			return nil, nil, fmt.Errorf("topic %q of cluster %s would be copied onto itself: "+
				"give --to-topic, or another cluster as the target", r.source.Name, cluster.ID)
		}
	}

	progress := saved{}
	if p.progressTopic.exists {
		if p.progressTopic.partitions < progressPartitions ||
			cmp.Or(p.progressTopic.settings["cleanup.policy"], "compact") != "compact" {
			return nil, nil, fmt.Errorf("%s on the target must have %d partitions and cleanup.policy=compact",
				j.ProgressTopic, progressPartitions)
		}
		progress, err = j.peekProgress(ctx)
		if err != nil {
			return nil, nil, err
		}
	}
	p.spans, err = j.Spans(ctx, j.Source, p.partitions())
	return p, progress, err
}

// describeTargets updates the topics that exist, and leaves the others as they are planned.
func (p *plan) describeTargets(ctx context.Context) error {
	targets := map[string]*targetTopic{p.progressTopic.name: &p.progressTopic}
	names := []string{p.progressTopic.name}
	for _, r := range p.routes {
		targets[r.target.name] = &r.target
		names = append(names, r.target.name)
	}
	for _, topic := range p.admin.DescribeTopics(ctx, admin.TopicQuery{Names: names}) {
		if errors.Is(topic.Err, kafka.UnknownTopicOrPartition) {
			continue
		}
		if topic.Err != nil {
			return fmt.Errorf("topic %q on the target: %w", topic.Name, topic.Err)
		}
		found := targetTopic{
			name: topic.Name, id: move.IDText(topic.ID), exists: true, partitions: int32(len(topic.Partitions)),
			settings: map[string]string{},
		}
		for _, config := range topic.Configs {
			found.settings[config.Name] = config.Value
		}
		*targets[topic.Name] = found
	}
	return nil
}
