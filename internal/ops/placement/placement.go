// Package placement chooses the brokers of new partitions, for those who do not leave that to the cluster.
package placement

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Options say how to place.
type Options struct {
	// Balanced places by the brokers' present load. Otherwise placement is classic, as Kafka's was before KRaft.
	Balanced    bool
	IgnoreRacks bool
	// StartIndex and ReplicaShift are those of classic placement. A negative one is chosen as Kafka would.
	StartIndex, ReplicaShift int
}

// Placer places one topic after another, so that each sees the load of those before. It changes nothing.
type Placer struct {
	admin    *admin.Admin
	options  Options
	brokers  []assign.Broker
	existing []assign.Placement // with what has been placed since
	byTopic  map[string]assign.Replicas
}

// New reads where the cluster's partitions are.
func New(ctx context.Context, a *admin.Admin, options Options) (*Placer, error) {
	cluster, err := snapshot.Take(ctx, a, snapshot.Detail{})
	if err != nil {
		return nil, err
	}
	p := &Placer{admin: a, options: options, brokers: cluster.Live(), byTopic: map[string]assign.Replicas{}}
	if len(p.brokers) == 0 {
		return nil, errors.New("the cluster lists no live broker")
	}
	for _, placement := range cluster.Placements() {
		p.record(placement)
	}
	if options.IgnoreRacks {
		for i := range p.brokers {
			p.brokers[i].Rack = ""
		}
	}
	return p, nil
}

func (p *Placer) record(placement assign.Placement) {
	if p.byTopic[placement.Topic] == nil {
		p.byTopic[placement.Topic] = assign.Replicas{}
	}
	p.byTopic[placement.Topic][placement.Partition] = placement.Replicas
	p.existing = append(p.existing, placement)
}

// Create returns the topic with an assignment in place of its counts, or of the cluster's defaults for them.
// A topic that has Replicas keeps them.
func (p *Placer) Create(ctx context.Context, topic admin.NewTopic) (admin.NewTopic, error) {
	if p.byTopic[topic.Name] != nil {
		message := fmt.Sprintf("Topic '%s' already exists.", topic.Name)
		return topic, &client.Error{Code: kafka.TopicAlreadyExists, Message: message}
	}
	if topic.Replicas != nil {
		return topic, topic.Replicas.Validate(nil)
	}
	partitions, factor, err := p.counts(ctx, topic)
	if err != nil {
		return topic, err
	}
	placed := admin.NewTopic{Name: topic.Name, Configs: topic.Configs}
	placed.Replicas, err = p.place(assign.NewPartitions{Topic: topic.Name, Count: int32(partitions), Factor: factor})
	return placed, err
}

// counts takes the cluster's defaults for those that the topic lacks.
func (p *Placer) counts(ctx context.Context, topic admin.NewTopic) (partitions, factor int, err error) {
	partitions = int(topic.Partitions)
	factor = int(topic.ReplicationFactor)
	if partitions != 0 && factor != 0 {
		return partitions, factor, nil
	}
	broker := admin.Resource{Type: admin.BrokerResource, Name: strconv.Itoa(int(p.brokers[0].ID))}
	defaults := p.admin.DescribeConfigs(ctx, broker)[0]
	if defaults.Err != nil {
		return 0, 0, fmt.Errorf("the cluster's defaults cannot be read, so give --partitions and --replication-factor: %w",
			defaults.Err)
	}
	for _, config := range defaults.Configs {
		if config.Name == "num.partitions" && partitions == 0 {
			partitions, _ = strconv.Atoi(config.Value)
		}
		if config.Name == "default.replication.factor" && factor == 0 {
			factor, _ = strconv.Atoi(config.Value)
		}
	}
	return max(partitions, 1), max(factor, 1), nil
}

// Grow returns the growth with the topic's whole assignment. Partitions that exist stay where they are, and new ones
// go where the growth's Replicas say, if it has any.
func (p *Placer) Grow(topic string, growth admin.Growth) (admin.Growth, error) {
	present := p.byTopic[topic]
	if present == nil {
		message := fmt.Sprintf("Topic '%s' does not exist.", topic)
		return growth, &client.Error{Code: kafka.UnknownTopicOrPartition, Message: message}
	}
	if growth.Replicas != nil {
		growth.Replicas = maps.Clone(growth.Replicas)
		maps.Copy(growth.Replicas, present)
		return growth, nil
	}
	first := int32(len(present))
	if growth.Partitions <= first {
		message := fmt.Sprintf("Topic already has %d partition(s).", first)
		return growth, &client.Error{Code: kafka.InvalidPartitionNumber, Message: message}
	}
	var err error
	growth.Replicas, err = p.place(assign.NewPartitions{
		Topic: topic, First: first, Count: growth.Partitions - first, Factor: len(present[0]),
	})
	return growth, err
}

// place returns the topic's whole assignment.
func (p *Placer) place(wanted assign.NewPartitions) (assign.Replicas, error) {
	if wanted.Factor > len(p.brokers) {
		message := fmt.Sprintf("Replication factor: %d larger than available brokers: %d.", wanted.Factor, len(p.brokers))
		return nil, &client.Error{Code: kafka.InvalidReplicationFactor, Message: message}
	}
	var added assign.Replicas
	var err error
	if p.options.Balanced {
		added, err = wanted.Balanced(p.brokers, p.existing, 0)
	} else {
		added, err = p.classic(wanted)
	}
	if errors.Is(err, assign.ErrSomeWithoutRack) {
		return nil, fmt.Errorf("%w; --disable-rack-aware places without racks", err)
	} else if err != nil {
		return nil, err
	}
	for _, id := range slices.Sorted(maps.Keys(added)) {
		p.record(assign.Placement{Topic: wanted.Topic, Partition: id, Replicas: added[id]})
	}
	return maps.Clone(p.byTopic[wanted.Topic]), nil
}

func (p *Placer) classic(wanted assign.NewPartitions) (assign.Replicas, error) {
	start := rand.IntN(len(p.brokers))
	shift := rand.IntN(len(p.brokers))
	if first := p.byTopic[wanted.Topic][0]; len(first) > 0 { // Kafka goes on from the leader of partition 0.
		start = max(slices.IndexFunc(p.brokers, func(b assign.Broker) bool { return b.ID >= first[0] }), 0)
		shift = start
	}
	if p.options.StartIndex >= 0 {
		start = p.options.StartIndex
	}
	if p.options.ReplicaShift >= 0 {
		shift = p.options.ReplicaShift
	}
	return wanted.Classic(p.brokers, start, shift)
}
