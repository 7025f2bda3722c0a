package produce

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/record"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// rehearsal stands in for the producer under --dry-run. It refuses what the producer or the topic would, as far as
// the topic's description tells, and sends nothing.
type rehearsal struct {
	partitions int32 // 0 if the topic does not exist yet
	needsKeys  bool
	// largest is the limit that the setting named by limitedBy puts on a record.
	largest   int
	limitedBy string
}

func (o *options) rehearsal(ctx context.Context, config produce.Config) (*rehearsal, error) {
	a, err := o.cluster.Admin(ctx)
	if err != nil {
		return nil, err
	}
	query := admin.TopicQuery{Names: []string{o.template.Topic}}
	topic := a.DescribeTopics(ctx, query)[0]
	if errors.Is(topic.Err, kafka.TopicAuthorizationFailed) { // Writers are often not allowed to see settings.
		query.WithoutConfigs = true
		topic = a.DescribeTopics(ctx, query)[0]
	}
	switch {
	case errors.Is(topic.Err, kafka.UnknownTopicOrPartition):
		o.env.LogWarning(fmt.Sprintf("topic %q does not exist; a real run fails unless the brokers create it",
			o.template.Topic))
	case topic.Err != nil:
		return nil, topic.Err
	case len(topic.Configs) == 0:
		o.env.LogWarning("the topic's settings cannot be read, so its own limits are not checked")
	}

	r := &rehearsal{
		partitions: int32(len(topic.Partitions)),
		needsKeys:  strings.Contains(setting(topic, "cleanup.policy"), "compact"),
		largest:    config.MaxRequestSize,
		limitedBy:  "max.request.size",
	}
	limit, err := strconv.Atoi(setting(topic, "max.message.bytes"))
	if err == nil && limit < r.largest && config.Compression == 0 { // The topic's limit is on compressed bytes.
		r.largest = limit
		r.limitedBy = "the topic's max.message.bytes"
	}
	return r, nil
}

func (r *rehearsal) Send(_ context.Context, sent produce.Record, done func(produce.Result)) error {
	refuse := func(code kafka.Error, format string, args ...any) error {
		return &client.Error{Code: code, Message: fmt.Sprintf(format, args...)}
	}
	content := record.Content{Key: sent.Key, Value: sent.Value, Headers: sent.Headers}
	switch size := record.SizeAlone(content.Size()); {
	case size > r.largest:
		return refuse(kafka.MessageSizeTooLarge, "the record takes %d bytes, and %s is %d", size, r.limitedBy, r.largest)
	case sent.Partition != nil && (*sent.Partition < 0 || r.partitions > 0 && *sent.Partition >= r.partitions):
		return refuse(kafka.UnknownTopicOrPartition, "topic %q has no partition %d", sent.Topic, *sent.Partition)
	case sent.Key == nil && r.needsKeys:
		return refuse(kafka.InvalidRecord, "a compacted topic takes no record without a key")
	}
	done(produce.Result{Outcome: produce.Acknowledged, Tag: sent.Tag})
	return nil
}

func (*rehearsal) Flush(context.Context) error { return nil }
func (*rehearsal) Close(context.Context) error { return nil }
