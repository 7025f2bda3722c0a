package topics

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

const collisionWarning = "WARNING: Due to limitations in metric names, topics with a period ('.') or underscore ('_') could collide. " +
	"To avoid issues it is best to use either, but not both."

func (o *options) create(ctx context.Context) (err error) {
	topic := admin.NewTopic{Name: o.topic, Partitions: o.partitions, ReplicationFactor: int16(o.replicationFactor)}
	if topic.Configs, err = o.settings(); err != nil {
		return err
	}
	if topic.Replicas, err = o.replicas(); err != nil {
		return err
	}
	if o.output == cli.Java && !o.placer.dryRun && strings.ContainsAny(o.topic, "._") {
		o.env.Println(collisionWarning)
	}

	results := admin.Results{{Name: o.topic}}
	if o.placer.active() || o.placer.dryRun {
		results[0].Err = o.placeTopic(ctx, &topic)
	}
	if results.Err() == nil && o.placer.dryRun {
		return o.printAssignments(results, map[string]assign.Replicas{o.topic: topic.Replicas})
	} else if results.Err() == nil {
		results = o.admin.CreateTopics(ctx, topic)
	}
	if o.ifNotExists && errors.Is(results.Err(), kafka.TopicAlreadyExists) {
		return o.report(admin.Results{{Name: o.topic}}, "exists")
	}
	if o.output == cli.Java && results.Err() == nil {
		o.env.Println("Created topic " + o.topic + ".")
	}
	return o.report(results, "created")
}

func (o *options) settings() (map[string]string, error) {
	settings, err := cli.ReadSettings("", "config", o.configs)
	for key, value := range settings {
		settings[key] = strings.TrimSpace(value)
	}
	return settings, err
}

func (o *options) replicas() (assign.Replicas, error) {
	if o.replicaAssignment == "" {
		return nil, nil
	}
	replicas, err := assign.ParseReplicas(o.replicaAssignment)
	if err != nil {
		return nil, cli.Usage(fmt.Errorf("--replica-assignment: %w", err))
	}
	return replicas, nil
}

func (o *options) alter(ctx context.Context) error {
	replicas, err := o.replicas()
	if err != nil {
		return err
	}
	names, err := o.targets(ctx)
	if err != nil {
		return o.fail(err)
	}
	if err := o.alterSettings(ctx, names); err != nil || o.partitions == 0 {
		return err
	}
	if o.placer.active() || o.placer.dryRun {
		return o.growPlaced(ctx, names, replicas)
	}
	return o.report(o.admin.GrowTopics(ctx, admin.Growth{Partitions: o.partitions, Replicas: replicas}, names...), "altered")
}

func (o *options) delete(ctx context.Context) error {
	names, err := o.targets(ctx)
	if err != nil {
		return o.fail(err)
	}
	results := o.admin.DeleteTopics(ctx, names...)
	for i, result := range results {
		if o.ifExists && isMissing(result.Err) { // Someone else was quicker.
			results[i].Err = nil
		}
	}
	return o.report(results, "deleted")
}

type changeDocument struct {
	Topics []changedTopic `json:"topics"`
}

type changedTopic struct {
	Name string `json:"name"`
	cli.Status
}

// report gives each topic's outcome. In Java's format a success is silent.
func (o *options) report(results admin.Results, success string) (err error) {
	document := changeDocument{[]changedTopic{}}
	var rows [][]string
	for _, result := range results {
		topic := changedTopic{result.Name, cli.StatusOf(result.Err, success)}
		if result.Err != nil {
			err = o.fail(result.Err)
		} else if o.speaksAsOld() {
			o.confirmAsOld(result.Name, success)
		}
		document.Topics, rows = append(document.Topics, topic), append(rows, []string{topic.Name, topic.Status.Status})
	}
	switch o.output {
	case cli.JSON:
		cli.PrintJSON(o.env, document)
	case cli.Table:
		o.env.PrintTable([]string{"Topic", "Status"}, rows)
	}
	return err
}
