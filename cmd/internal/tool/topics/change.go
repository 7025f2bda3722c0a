package topics

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

const collisionWarning = "WARNING: Due to limitations in metric names, topics with a period ('.') or underscore " +
	"('_') could collide. To avoid issues it is best to use either, but not both."

func (o *options) load(context.Context) (err error) {
	if o.replicaAssignment != "" {
		o.replicas, err = assign.ParseReplicas(o.replicaAssignment)
		if err != nil {
			return cli.Misusef("--replica-assignment: %w", err)
		}
	}
	o.settings.Delete, err = cli.Keys("delete-config", o.deleteConfigs)
	if err != nil {
		return err
	}
	o.settings.Set, err = cli.ReadSettings("", "config", o.configs)
	for key, value := range o.settings.Set {
		o.settings.Set[key] = strings.TrimSpace(value)
	}
	return err
}

func (o *options) create(ctx context.Context, a *admin.Admin) (output.Result, error) {
	if !o.env.DryRun && strings.ContainsAny(o.topic, "._") {
		o.env.SayAsJava(collisionWarning)
	}
	topic, err := o.placed(ctx, a, admin.NewTopic{
		Name: o.topic, Partitions: o.partitions, ReplicationFactor: int16(o.replicationFactor),
		Replicas: o.replicas, Configs: o.settings.Set,
	})
	if err == nil {
		err = a.CreateTopics(ctx, topic).Err()
	}
	switch {
	case o.ifNotExists && errors.Is(err, kafka.TopicAlreadyExists):
		return o.changed(admin.Results{{Name: o.topic}}, "exists")
	case errors.Is(err, kafka.InvalidConfiguration):
		o.warnOfTypos(ctx, a)
	case err == nil && o.showsAssignment():
		return assignmentOf(map[string]assign.Replicas{o.topic: topic.Replicas}), nil
	}
	return o.changed(admin.Results{{Name: o.topic, Err: err}}, o.env.Done("created"))
}

// warnOfTypos learns the names of settings from any topic that there is.
func (o *options) warnOfTypos(ctx context.Context, a *admin.Admin) {
	if names := cli.LiveNames(ctx, &o.cluster, "topic"); len(names) > 0 {
		like := admin.Resource{Type: admin.TopicResource, Name: names[0]}
		o.env.WarnOfTypos(ctx, a, like, slices.Collect(maps.Keys(o.settings.Set)))
	}
}

func (o *options) alter(ctx context.Context, a *admin.Admin) (output.Result, error) {
	names, err := o.targets(ctx, a)
	if err != nil {
		return nil, err
	}
	if err := o.alterSettings(ctx, a, names); err != nil || o.partitions == 0 {
		return nil, err
	}
	growth := admin.Growth{Partitions: o.partitions, Replicas: o.replicas}
	if o.placing.active() || o.showsAssignment() {
		return o.growPlaced(ctx, a, growth, names)
	}
	return o.changed(a.GrowTopics(ctx, growth, names...), o.env.Done("altered"))
}

func (o *options) delete(ctx context.Context, a *admin.Admin) (output.Result, error) {
	names, err := o.targets(ctx, a)
	if err != nil {
		return nil, err
	}
	if len(names) > 0 {
		if err := o.cluster.Confirm(ctx, "delete "+output.Count(len(names), "topic"), names...); err != nil {
			return nil, err
		}
	}
	results := a.DeleteTopics(ctx, names...)
	for i, result := range results {
		if o.ifExists && isMissing(result.Err) { // Someone else was quicker.
			results[i].Err = nil
		}
	}
	return o.changed(results, o.env.Done("deleted"))
}

func (o *options) changed(results admin.Results, success string) (output.Result, error) {
	var failures cli.Failures
	all := changes{Topics: []changedTopic{}, asOld: o.cluster.ByZooKeeper()}
	for _, result := range results {
		all.Topics = append(all.Topics, changedTopic{Name: result.Name, Status: output.StatusOf(result.Err, success)})
		failures.Add(result.Err)
	}
	return all, failures.Err()
}

type changes struct {
	Topics []changedTopic `json:"topics"`
	asOld  bool
}

type changedTopic struct {
	Name string `json:"name"`
	output.Status
}

// Java confirms only a creation.
func (c changes) Java(p *output.Printer) {
	for _, topic := range c.Topics {
		switch status := topic.Status.Status; {
		case topic.Error != "":
		case p.DryRun:
			p.Printf("Topic %s %s.\n", topic.Name, status)
		case status == "created":
			p.Printf("Created topic %s.\n", topic.Name)
		case c.asOld:
			confirmAsOld(p, topic.Name, status)
		}
	}
}

func (c changes) Table(p *output.Printer) {
	table := output.NewTable("Topic", "Status")
	for _, topic := range c.Topics {
		table.Add(topic.Name, topic.Status.Status)
	}
	p.Table(table)
}
