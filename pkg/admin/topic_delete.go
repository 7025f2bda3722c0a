package admin

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/deletetopics"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// DeleteTopics deletes topics with their records, and waits briefly until no broker lists them.
func (a *Admin) DeleteTopics(ctx context.Context, topics ...string) Results {
	deleted := each.Retry(ctx, a.client, topics, func(ctx context.Context, names []string, report each.Report[string, done]) error {
		request := &deletetopics.Request{TopicNames: names, TimeoutMs: a.brokerTimeout()}
		reply, err := wire.Call[*deletetopics.Response](ctx, a.client, client.Controller(), request)
		if err != nil {
			return err
		}
		for _, topic := range reply.Responses {
			report(topic.Name, done{}, topicError(topic.Name, topic.ErrorCode, ""))
		}
		return nil
	})
	a.awaitTopics(ctx, deleted, func(topic client.TopicMetadata) bool { return errors.Is(topic.Err, kafka.UnknownTopicOrPartition) })
	return resultsOf(deleted)
}

func topicError(topic string, code int16, message string) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("topic %q: %w", topic, client.ErrorFor(code, message))
}
