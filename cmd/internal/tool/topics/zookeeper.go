package topics

import (
	"context"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// With --zookeeper, kafka-topics could also change settings, and had other words. Scripts that still pass it were
// written against that.

func (o *options) speaksAsOld() bool { return o.cluster.ByZooKeeper() && o.output == cli.Java }

func (o *options) alterSettings(ctx context.Context, names []string) (failure error) {
	settings, err := o.settings()
	if err != nil || len(settings)+len(o.deleteConfigs) == 0 {
		return err
	}
	changes := map[admin.Resource]admin.ConfigChange{}
	for _, name := range names {
		changes[admin.Resource{Type: admin.TopicResource, Name: name}] = admin.ConfigChange{Set: settings, Delete: o.deleteConfigs}
	}
	failed := o.admin.AlterConfigs(ctx, changes)
	for _, name := range names {
		if err := failed[admin.Resource{Type: admin.TopicResource, Name: name}]; err != nil {
			failure = o.fail(err)
		} else if o.speaksAsOld() {
			o.env.Println("Updated config for topic " + name + ".")
		}
	}
	return failure
}

func (o *options) confirmAsOld(name, change string) {
	switch change {
	case "altered":
		o.env.Println("WARNING: If partitions are increased for a topic that has a key, the partition logic or ordering of the messages will be affected")
		o.env.Println("Adding partitions succeeded!")
	case "deleted":
		o.env.Println("Topic " + name + " is marked for deletion.\nNote: This will have no impact if delete.topic.enable is not set to true.")
	}
}

// keepOwnSettings leaves out what topics inherit, of which ZooKeeper knew nothing.
func keepOwnSettings(topics []admin.Topic) {
	for i, topic := range topics {
		resource := admin.Resource{Type: admin.TopicResource, Name: topic.Name}
		topics[i].Configs = slices.DeleteFunc(topic.Configs, func(c admin.Config) bool { return !resource.Owns(c) })
	}
}
