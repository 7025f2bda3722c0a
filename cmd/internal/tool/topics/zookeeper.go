package topics

import (
	"context"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// With --zookeeper, kafka-topics could also change settings, and had other words. Scripts that still pass it were
// written against that.

func (o *options) speaksAsOld() bool {
	return o.cluster.ByZooKeeper() && o.env.Format == output.FormatJava
}

func (o *options) alterSettings(ctx context.Context, a *admin.Admin, names []string) error {
	if len(o.settings.Set)+len(o.settings.Delete) == 0 {
		return nil
	}
	changes := map[admin.Resource]admin.ConfigChange{}
	for _, name := range names {
		changes[admin.Resource{Type: admin.TopicResource, Name: name}] = o.settings
	}
	failed := a.AlterConfigs(ctx, changes)
	var failures cli.Failures
	for _, name := range names {
		switch err := failed[admin.Resource{Type: admin.TopicResource, Name: name}]; {
		case err != nil:
			failures.Add(err)
		case o.env.DryRun:
			o.env.Say("The settings of topic " + name + " would be changed.")
		default:
			o.env.SayAsJava("Updated config for topic " + name + ".")
		}
	}
	return failures.Err()
}

func confirmAsOld(p *output.Printer, name, status string) {
	switch status {
	case "altered":
		p.Println("WARNING: If partitions are increased for a topic that has a key, the partition logic or ordering " +
			"of the messages will be affected")
		p.Println("Adding partitions succeeded!")
	case "deleted":
		p.Println("Topic " + name + " is marked for deletion.")
		p.Println("Note: This will have no impact if delete.topic.enable is not set to true.")
	}
}

// keepOwnSettings leaves out what topics inherit, of which ZooKeeper knew nothing.
func keepOwnSettings(topics []admin.Topic) {
	for i, topic := range topics {
		resource := admin.Resource{Type: admin.TopicResource, Name: topic.Name}
		topics[i].Configs = slices.DeleteFunc(topic.Configs, func(c admin.Config) bool { return !resource.Owns(c) })
	}
}
