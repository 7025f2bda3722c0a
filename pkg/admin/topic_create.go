package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// NewTopic is a topic to create.
type NewTopic struct {
	Name string
	// Partitions and ReplicationFactor are the cluster's defaults if 0.
	Partitions        int32
	ReplicationFactor int16
	// Replicas, if set, places every partition, and stands in for Partitions and ReplicationFactor.
	Replicas assign.Replicas
	Configs  map[string]string
}

// CreateTopics creates topics, and waits briefly until every broker knows of them. Like [Admin.GrowTopics] and
// [Admin.DeleteTopics], it waits out the quota controller_mutation_rate, up to the client's APITimeout at a time.
func (a *Admin) CreateTopics(ctx context.Context, topics ...NewTopic) Results {
	byName := map[string]NewTopic{}
	refused := map[string]error{}
	for _, topic := range topics {
		refused[topic.Name] = topic.validate()
		if _, repeated := byName[topic.Name]; repeated {
			refused[topic.Name] = fmt.Errorf("topic %q is given twice", topic.Name)
		}
		byName[topic.Name] = topic
	}

	create := func(ctx context.Context, names []string, report topicReport) (throttleMillis int32, err error) {
		request := &kmsg.CreateTopicsRequest{TimeoutMillis: a.brokerTimeout(), ValidateOnly: a.dryRun}
		for _, name := range names {
			if err := refused[name]; err != nil {
				report(name, done{}, err)
			} else {
				request.Topics = append(request.Topics, byName[name].onWire())
			}
		}
		if len(request.Topics) == 0 {
			return 0, nil
		}
		reply, err := call[*kmsg.CreateTopicsResponse](ctx, a, client.Controller(), request)
		if err != nil {
			return 0, err
		}
		for _, topic := range reply.Topics {
			err := client.ErrorFor(topic.ErrorCode, wire.Text(topic.ErrorMessage))
			report(topic.Topic, done{}, a.explainPlacement(ctx, byName[topic.Topic].Replicas, err))
		}
		return reply.ThrottleMillis, nil
	}
	created := a.mutateTopics(ctx, slices.Collect(maps.Keys(byName)), create)
	a.awaitTopics(ctx, created, newPartitionsLag, func(topic client.TopicMetadata) bool { return topic.Err == nil })
	return resultsOf(created)
}

func (t NewTopic) validate() error {
	switch {
	case t.Replicas == nil:
		return nil
	case t.Partitions != 0 || t.ReplicationFactor != 0:
		return fmt.Errorf("topic %q: give either Replicas, or Partitions and ReplicationFactor", t.Name)
	default:
		return invalidAssignment(t.Replicas.Validate(nil))
	}
}

func (t NewTopic) onWire() kmsg.CreateTopicsRequestTopic {
	topic := kmsg.CreateTopicsRequestTopic{
		Topic: t.Name, NumPartitions: cmp.Or(t.Partitions, -1), ReplicationFactor: cmp.Or(t.ReplicationFactor, -1),
	}
	for partition := range int32(len(t.Replicas)) {
		topic.ReplicaAssignment = append(topic.ReplicaAssignment,
			kmsg.CreateTopicsRequestTopicReplicaAssignment{Partition: partition, Replicas: t.Replicas[partition]})
	}
	for name, value := range t.Configs {
		topic.Configs = append(topic.Configs, kmsg.CreateTopicsRequestTopicConfig{Name: name, Value: &value})
	}
	return topic
}

func invalidAssignment(cause error) error {
	if cause == nil {
		return nil
	}
	return &client.Error{Code: kafka.InvalidReplicaAssignment, Message: cause.Error()}
}

// explainPlacement adds the partition to a broker's refusal of an assignment, which names none. The check
// cannot come first: a cluster accepts a broker that is down, and metadata does not list one.
func (a *Admin) explainPlacement(ctx context.Context, replicas assign.Replicas, refusal error) error {
	if replicas == nil || !errors.Is(refusal, kafka.InvalidReplicaAssignment) {
		return refusal
	}
	metadata, err := a.client.Metadata(ctx, client.MetadataQuery{})
	if err != nil {
		return refusal
	}
	live := Cluster{Brokers: metadata.Brokers}.BrokerIDs()
	if cause := replicas.Validate(live); cause != nil && cause.Error() != refusal.Error() {
		return fmt.Errorf("%w (%w)", refusal, cause)
	}
	return refusal
}
