package admin

import (
	"context"
	"fmt"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Growth is the size that a topic is to have.
type Growth struct {
	// Partitions is the new total.
	Partitions int32
	// Replicas, if set, lists all partitions, and places the new ones. Those that exist stay where they are.
	Replicas assign.Replicas
}

// GrowTopics adds partitions to topics, and waits briefly until every broker knows of them.
func (a *Admin) GrowTopics(ctx context.Context, growth Growth, topics ...string) Results {
	grown := a.mutateTopics(ctx, topics, func(ctx context.Context, names []string, report topicReport) (int32, error) {
		request, err := a.growthRequest(ctx, growth, names, report)
		if err != nil || len(request.Topics) == 0 {
			return 0, err
		}
		reply, err := call[*kmsg.CreatePartitionsResponse](ctx, a, client.Controller(), request)
		if err != nil {
			return 0, err
		}
		for _, topic := range reply.Topics {
			err := client.ErrorFor(topic.ErrorCode, wire.Text(topic.ErrorMessage))
			report(topic.Topic, done{}, a.explainPlacement(ctx, growth.Replicas, err))
		}
		return reply.ThrottleMillis, nil
	})
	a.awaitTopics(ctx, grown, newPartitionsLag, func(topic client.TopicMetadata) bool {
		return len(topic.Partitions) >= int(growth.Partitions)
	})
	return resultsOf(grown)
}

func (a *Admin) growthRequest(
	ctx context.Context, growth Growth, names []string, report topicReport,
) (*kmsg.CreatePartitionsRequest, error) {
	if err := growth.validate(); err != nil {
		return nil, invalidAssignment(err)
	}
	metadata, err := a.client.Metadata(ctx, client.MetadataQuery{Topics: names})
	if err != nil {
		return nil, err
	}
	request := &kmsg.CreatePartitionsRequest{TimeoutMillis: a.brokerTimeout(), ValidateOnly: a.dryRun}
	for _, name := range names {
		now := metadata.Topic(name)
		if now.Err != nil {
			report(name, done{}, now.Err)
			continue
		}
		topic := kmsg.CreatePartitionsRequestTopic{Topic: name, Count: growth.Partitions}
		for partition := len(now.Partitions); partition < len(growth.Replicas); partition++ {
			topic.Assignment = append(topic.Assignment,
				kmsg.CreatePartitionsRequestTopicAssignment{Replicas: growth.Replicas[int32(partition)]})
		}
		request.Topics = append(request.Topics, topic)
	}
	return request, nil
}

func (g Growth) validate() error {
	switch {
	case g.Replicas == nil:
		return nil
	case len(g.Replicas) != int(g.Partitions):
		return fmt.Errorf("the assignment lists %d partitions, but must list all %d, the existing ones too",
			len(g.Replicas), g.Partitions)
	default:
		return g.Replicas.Validate(nil)
	}
}
