package admin

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

const defaultPartitionsPerReply = 2000

// TopicQuery selects the topics to describe.
type TopicQuery struct {
	Names []string
	// PartitionsPerReply is the size of the pages that the broker answers in: 2000 if it is 0.
	PartitionsPerReply int32
	// WithoutConfigs leaves the settings out, which take the most time and a permission of their own.
	WithoutConfigs bool
}

// DescribeTopics returns the topics' partitions and settings, sorted by name.
func (a *Admin) DescribeTopics(ctx context.Context, query TopicQuery) []Topic {
	var configs map[Resource]each.Outcome[[]Config]
	var resources []Resource
	for i := 0; i < len(query.Names) && !query.WithoutConfigs; i++ {
		resources = append(resources, Resource{TopicResource, query.Names[i]})
	}
	var reading sync.WaitGroup
	reading.Go(func() { configs = a.configsOf(ctx, resources, false) })
	layouts := each.Retry(ctx, a.client, query.Names, func(ctx context.Context, names []string, report each.Report[string, Topic]) error {
		err := a.layoutsByPage(ctx, names, cmp.Or(query.PartitionsPerReply, defaultPartitionsPerReply), report)
		if errors.Is(err, kafka.UnsupportedVersion) {
			return a.layoutsFromMetadata(ctx, names, report)
		}
		return err
	})
	reading.Wait()

	topics := make([]Topic, 0, len(layouts))
	for _, name := range slices.Sorted(maps.Keys(layouts)) {
		topic, settings := layouts[name].Value, configs[Resource{TopicResource, name}]
		topic.Name, topic.Configs, topic.Err = name, settings.Value, cmp.Or(layouts[name].Err, settings.Err)
		topics = append(topics, topic)
	}
	a.markReassignments(ctx, topics)
	return topics
}

func (a *Admin) layoutsByPage(ctx context.Context, names []string, pageSize int32, report each.Report[string, Topic]) error {
	topics := make(map[string]Topic, len(names))
	names = slices.Sorted(slices.Values(names))
	for request := (&kmsg.DescribeTopicPartitionsRequest{ResponsePartitionLimit: pageSize}); len(names) > 0; {
		// No page reaches past that many topics, so naming more would make the requests grow with the square.
		asked := names[:min(len(names), int(pageSize))]
		request.Topics = make([]kmsg.DescribeTopicPartitionsRequestTopic, len(asked))
		for i, name := range asked {
			request.Topics[i].Topic = name
		}
		reply, err := wire.CallKmsg[*kmsg.DescribeTopicPartitionsResponse](ctx, a.client, client.AnyBroker(), wire.Kmsg{Request: request})
		if err != nil {
			return err
		}
		for _, page := range reply.Topics {
			topics[wire.Text(page.Topic)] = topics[wire.Text(page.Topic)].extendedBy(page)
		}

		finished := len(asked)
		if request.Cursor = nil; reply.NextCursor != nil {
			request.Cursor = &kmsg.DescribeTopicPartitionsRequestCursor{Topic: reply.NextCursor.Topic, Partition: reply.NextCursor.Partition}
			finished, _ = slices.BinarySearch(names, reply.NextCursor.Topic)
		}
		names = names[finished:]
	}
	for name, topic := range topics {
		slices.SortFunc(topic.Partitions, func(a, b Partition) int { return cmp.Compare(a.ID, b.ID) })
		report(name, topic, topic.Err)
	}
	return nil
}

func (t Topic) extendedBy(page kmsg.DescribeTopicPartitionsResponseTopic) Topic {
	t.TopicListing = TopicListing{wire.Text(page.Topic), page.TopicID, page.IsInternal}
	t.Err = cmp.Or(t.Err, topicError(t.Name, page.ErrorCode, ""))
	for _, p := range page.Partitions {
		t.Partitions = append(t.Partitions, Partition{
			PartitionMetadata: client.PartitionMetadata{ID: p.Partition, Leader: p.LeaderID, LeaderEpoch: p.LeaderEpoch, Replicas: p.Replicas, ISR: p.ISR},
			Eligible:          append([]int32{}, p.EligibleLeaderReplicas...),
			LastKnownEligible: append([]int32{}, p.LastKnownELR...),
		})
	}
	return t
}

func (a *Admin) layoutsFromMetadata(ctx context.Context, names []string, report each.Report[string, Topic]) error {
	metadata, err := a.client.Metadata(ctx, client.MetadataQuery{Topics: names})
	for _, found := range metadata.Topics {
		topic := Topic{TopicListing: TopicListing{found.Name, found.ID, found.Internal}}
		for _, partition := range found.Partitions {
			topic.Partitions = append(topic.Partitions, Partition{PartitionMetadata: partition})
		}
		report(found.Name, topic, found.Err)
	}
	return err
}
