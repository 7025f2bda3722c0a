package move

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// Cluster is the [Source] of a live cluster.
type Cluster struct {
	Client   *client.Client
	Consumer consume.Config
	// Topics, if it is a list of plain names, wants each of them. Otherwise it leaves out the names that begin with __.
	Topics *topicpattern.Pattern
	// Warn, if set, is told why a reader that follows its partitions is held up.
	Warn func(string)
}

// Describe implements Source.
func (c *Cluster) Describe(ctx context.Context) (Catalog, error) {
	a := admin.New(c.Client)
	cluster, err := a.DescribeCluster(ctx)
	if err != nil {
		return Catalog{}, err
	}
	names, err := c.topicNames(ctx, a)
	if err != nil {
		return Catalog{}, err
	}
	catalog := Catalog{ClusterID: cluster.ID}
	for _, topic := range a.DescribeTopics(ctx, admin.TopicQuery{Names: names}) {
		if topic.Err != nil {
			return Catalog{}, fmt.Errorf("topic %q: %w", topic.Name, topic.Err)
		}
		catalog.Topics = append(catalog.Topics, describe(topic))
	}
	return catalog, nil
}

func (c *Cluster) topicNames(ctx context.Context, a *admin.Admin) ([]string, error) {
	if names, plain := c.Topics.Names(); plain {
		return names, nil
	}
	listed, err := a.ListTopics(ctx)
	if err != nil {
		return nil, err
	}
	var all []string
	for _, topic := range listed {
		all = append(all, topic.Name)
	}
	return Select(c.Topics, all)
}

func describe(topic admin.Topic) Topic {
	described := Topic{Name: topic.Name, ID: IDText(topic.ID), Partitions: int32(len(topic.Partitions))}
	if len(topic.Partitions) > 0 {
		described.ReplicationFactor = int16(topic.Partitions[0].ReplicationFactor())
	}
	if topic.ConfigsErr != nil {
		return described
	}
	described.Settings = map[string]string{}
	resource := admin.Resource{Type: admin.TopicResource, Name: topic.Name}
	vital := []string{"cleanup.policy", "retention.ms", "retention.bytes", "max.message.bytes"}
	for _, config := range topic.Configs {
		if !config.Null && (resource.Owns(config) || !config.IsDefault() && slices.Contains(vital, config.Name)) {
			described.Settings[config.Name] = config.Value
		}
	}
	return described
}

// Locate implements Source.
func (c *Cluster) Locate(ctx context.Context, at Place, partitions []client.TopicPartition) (Offsets, error) {
	if at == Start {
		return c.list(ctx, admin.EarliestOffset, partitions)
	}
	if at == HighWatermark {
		return c.list(ctx, admin.LatestOffset, partitions)
	}
	// Only a consumer tells where the committed records end. One that starts at its end fetches nothing.
	config := c.consumerConfig()
	config.Reset = position(at)
	config.Until = consume.Beginning()
	consumer, err := consume.New(config)
	if err != nil {
		return nil, err
	}
	reader := &clusterReader{Cluster: c, consumer: consumer}
	defer reader.Close()
	err = consumer.Assign(partitions...)
	for err == nil {
		_, err = reader.Poll(ctx)
	}
	if !errors.Is(err, ErrEnd) {
		return nil, err
	}
	return reader.Positions(), nil
}

// list is [admin.Admin.ListOffsets] that waits for leaders, and fails as a whole.
func (c *Cluster) list(ctx context.Context, at int64, partitions []client.TopicPartition) (Offsets, error) {
	offsets := Offsets{}
	err := c.Client.Retry(ctx, func(ctx context.Context) error {
		for _, found := range admin.New(c.Client).ListOffsets(ctx, at, partitions...) {
			if found.Err != nil {
				return fmt.Errorf("looking up the offsets of %v: %w", found.TopicPartition, found.Err)
			}
			offsets[found.TopicPartition] = found.Offset
		}
		return nil
	})
	return offsets, err
}

// Commits implements Source.
func (c *Cluster) Commits(ctx context.Context, group string) (Offsets, error) {
	return CommitsOf(admin.New(c.Client).DescribeProgress(ctx, group)[0])
}

// CommitsOf has no offsets for a group that does not exist.
func CommitsOf(group admin.GroupProgress) (Offsets, error) {
	if group.Err != nil && !errors.Is(group.Err, kafka.GroupIdNotFound) {
		return nil, group.Err
	}
	commits := Offsets{}
	for _, p := range group.Partitions {
		if p.Committed.Offset >= 0 {
			commits[p.TopicPartition] = p.Committed.Offset
		}
	}
	return commits, nil
}
