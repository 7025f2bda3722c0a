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
	// PartitionsPerReply is the size of the pages that the broker answers in: 2000 unless it is positive.
	PartitionsPerReply int32
	// WithoutConfigs leaves the settings out, which take the most time and a permission of their own.
	WithoutConfigs bool
}

// DescribeTopics returns the topics' partitions and settings, sorted by name.
func (a *Admin) DescribeTopics(ctx context.Context, query TopicQuery) []Topic {
	var resources []Resource
	if !query.WithoutConfigs {
		for _, name := range query.Names {
			resources = append(resources, Resource{Type: TopicResource, Name: name})
		}
	}
	var configs map[Resource]each.Outcome[[]Config]
	var reading sync.WaitGroup
	reading.Go(func() { configs = a.configsOf(ctx, resources, false) })
	describe := func(ctx context.Context, names []string, report descriptionReport) error {
		err := a.describeByPage(ctx, names, cmp.Or(max(query.PartitionsPerReply, 0), defaultPartitionsPerReply), report)
		if errors.Is(err, kafka.UnsupportedVersion) {
			return a.describeFromMetadata(ctx, names, report)
		}
		return err
	}
	described := each.Retry(ctx, a.client, query.Names, describe)
	reading.Wait()

	topics := make([]Topic, 0, len(described))
	for _, name := range slices.Sorted(maps.Keys(described)) {
		settings := configs[Resource{Type: TopicResource, Name: name}]
		topic := described[name].Value
		topic.Name = name
		topic.Configs = settings.Value
		topic.Err = described[name].Err
		if errors.Is(settings.Err, kafka.UnsupportedVersion) {
			topic.ConfigsErr = settings.Err
		} else {
			topic.Err = cmp.Or(topic.Err, settings.Err)
		}
		topics = append(topics, topic)
	}
	a.markReassignments(ctx, topics)
	return topics
}

type descriptionReport = each.Report[string, Topic]

func (a *Admin) describeByPage(ctx context.Context, names []string, pageSize int32, report descriptionReport) error {
	topics := make(map[string]Topic, len(names))
	names = slices.Sorted(slices.Values(names))
	for request := (&kmsg.DescribeTopicPartitionsRequest{ResponsePartitionLimit: pageSize}); len(names) > 0; {
		// No page reaches past that many topics, so naming more would make the requests grow with the square.
		asked := names[:min(len(names), int(pageSize))]
		request.Topics = make([]kmsg.DescribeTopicPartitionsRequestTopic, len(asked))
		for i, name := range asked {
			request.Topics[i].Topic = name
		}
		reply, err := call[*kmsg.DescribeTopicPartitionsResponse](ctx, a, client.AnyBroker(), request)
		if err != nil {
			return err
		}
		for _, page := range reply.Topics {
			topics[wire.Text(page.Topic)] = topics[wire.Text(page.Topic)].extendedBy(page)
		}

		finished := len(asked)
		request.Cursor = nil
		if next := reply.NextCursor; next != nil {
			request.Cursor = &kmsg.DescribeTopicPartitionsRequestCursor{Topic: next.Topic, Partition: next.Partition}
			finished, _ = slices.BinarySearch(names, next.Topic)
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
	t.TopicListing = TopicListing{Name: wire.Text(page.Topic), ID: page.TopicID, Internal: page.IsInternal}
	t.Err = cmp.Or(t.Err, topicError(t.Name, page.ErrorCode, ""))
	for _, p := range page.Partitions {
		t.Partitions = append(t.Partitions, Partition{
			PartitionMetadata: client.PartitionMetadata{
				ID: p.Partition, Leader: p.LeaderID, LeaderEpoch: p.LeaderEpoch, Replicas: p.Replicas, ISR: p.ISR,
			},
			Eligible:          append([]int32{}, p.EligibleLeaderReplicas...),
			LastKnownEligible: append([]int32{}, p.LastKnownELR...),
		})
	}
	return t
}

func (a *Admin) describeFromMetadata(ctx context.Context, names []string, report descriptionReport) error {
	metadata, err := a.client.Metadata(ctx, client.MetadataQuery{Topics: names})
	for _, found := range metadata.Topics {
		topic := Topic{TopicListing: TopicListing{Name: found.Name, ID: found.ID, Internal: found.Internal}}
		for _, partition := range found.Partitions {
			topic.Partitions = append(topic.Partitions, Partition{PartitionMetadata: partition})
		}
		report(found.Name, topic, found.Err)
	}
	return err
}
