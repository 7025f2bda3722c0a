package admin

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// DeleteTopics deletes topics with their records, and waits briefly until no broker lists them.
func (a *Admin) DeleteTopics(ctx context.Context, topics ...string) Results {
	if a.dryRun {
		return a.checkDeleteTopics(ctx, topics)
	}
	deleted := make(map[string]each.Outcome[done], len(topics))
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(topics))), changesPerRequest) {
		maps.Copy(deleted, a.mutateTopics(ctx, some, a.askDeleteTopics))
	}
	a.awaitTopics(ctx, deleted, 0, func(topic client.TopicMetadata) bool {
		return errors.Is(topic.Err, kafka.UnknownTopicOrPartition)
	})
	return resultsOf(deleted)
}

func (a *Admin) askDeleteTopics(ctx context.Context, names []string, report topicReport) (int32, error) {
	request := &kmsg.DeleteTopicsRequest{TopicNames: names, TimeoutMillis: a.brokerTimeout()}
	for _, name := range names { // Version 6 has them here.
		request.Topics = append(request.Topics, kmsg.DeleteTopicsRequestTopic{Topic: &name})
	}
	reply, err := call[*kmsg.DeleteTopicsResponse](ctx, a, client.Controller(), request)
	if err != nil {
		return 0, err
	}
	for _, topic := range reply.Topics {
		name := wire.Text(topic.Topic)
		message := wire.Text(topic.ErrorMessage)
		if kafka.Error(topic.ErrorCode) != kafka.PolicyViolation { // For the others, the code's own words say more.
			message = ""
		}
		report(name, done{}, topicError(name, topic.ErrorCode, message))
	}
	return reply.ThrottleMillis, nil
}

func topicError(topic string, code int16, message string) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("topic %q: %w", topic, client.ErrorFor(code, message))
}
