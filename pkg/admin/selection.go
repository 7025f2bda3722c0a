package admin

import (
	"context"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// Selection names whole topics and single partitions.
type Selection struct {
	Topics     []string
	Partitions []client.TopicPartition
}

func (s Selection) empty() bool { return len(s.Topics)+len(s.Partitions) == 0 }

// partitionsByTopic has each topic's partitions, or why they cannot be listed.
type partitionsByTopic = map[string]each.Outcome[[]client.PartitionMetadata]

func (a *Admin) listPartitions(ctx context.Context, topics []string) partitionsByTopic {
	type report = each.Report[string, []client.PartitionMetadata]
	return each.Retry(ctx, a.client, topics, func(ctx context.Context, names []string, report report) error {
		metadata, err := a.client.Metadata(ctx, client.MetadataQuery{Topics: names})
		for _, topic := range metadata.Topics {
			report(topic.Name, topic.Partitions, topic.Err)
		}
		return err
	})
}

// expand returns the selected partitions. A topic that could not be listed is its partition -1, with the reason.
func (s Selection) expand(known partitionsByTopic) map[client.TopicPartition]error {
	selected := map[client.TopicPartition]error{}
	for _, tp := range s.Partitions {
		selected[tp] = nil
	}
	for _, name := range s.Topics {
		if err := known[name].Err; err != nil {
			selected[partitionOf(name, -1)] = err
		}
		for _, p := range known[name].Value {
			selected[partitionOf(name, p.ID)] = nil
		}
	}
	return selected
}

// checkExists returns the first reason that something selected cannot be found.
func (a *Admin) checkExists(ctx context.Context, s Selection) error {
	if s.empty() {
		return nil
	}
	topics := append([]string{}, s.Topics...)
	for _, tp := range s.Partitions {
		topics = append(topics, tp.Topic)
	}
	metadata, err := a.metadata(ctx, client.MetadataQuery{Topics: topics})
	if err != nil {
		return err
	}
	for _, name := range s.Topics {
		if err := metadata.Topic(name).Err; err != nil {
			return err
		}
	}
	for _, tp := range s.Partitions {
		if _, err := metadata.Partition(tp); err != nil {
			return err
		}
	}
	return nil
}
