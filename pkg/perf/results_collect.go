package perf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// Collect returns the run's results, of which there is at least one, for [Merge]. It reads the topic to its end, so
// that a repeated worker shows. While the topic or any worker is missing, it reads on for up to wait. It never creates
// the topic.
func (t ResultsTopic) Collect(ctx context.Context, wait time.Duration) (workers []*Result, err error) {
	c := &collector{ResultsTopic: t, texts: map[string][]byte{}}
	c.quota.watch(&c.Client)
	c.cluster, err = client.New(c.Client)
	if err != nil {
		return nil, err
	}
	defer c.cluster.Close()
	config := consume.DefaultConfig()
	config.Client = c.Client
	config.Reset = consume.Beginning()
	config.CreateTopics = false
	c.consumer, err = consume.New(config)
	if err != nil {
		return nil, err
	}
	defer func() { _ = c.consumer.Close(ctx) }() // It has nothing to commit.
	return c.collect(ctx, time.Now().Add(wait))
}

// collector puts the pieces in a results topic together.
type collector struct {
	ResultsTopic
	cluster  *client.Client
	consumer *consume.Consumer
	quota    throttling

	texts      map[string][]byte // of unfinished results, by their header
	unfinished int               // bytes in texts
	workers    []*Result
}

func (c *collector) collect(ctx context.Context, deadline time.Time) ([]*Result, error) {
	for attempts := 1; ; attempts++ {
		err := c.readToEnd(ctx)
		left := time.Until(deadline)
		switch {
		case err != nil && (left <= 0 || !errors.Is(err, kafka.UnknownTopicOrPartition)):
			return nil, err
		case left <= 0 && len(c.workers) == 0:
			return nil, fmt.Errorf("topic %s has no result of the run %q", c.Topic, c.Run)
		case left <= 0 || len(c.workers) > 0 && len(c.workers) >= c.workers[0].Setup.Shard.Count:
			return c.workers, nil
		}
		if !backoff.Sleep(ctx, min(backoff.Delay(50*time.Millisecond, time.Second, attempts), left)) {
			return nil, ctx.Err()
		}
	}
}

// readToEnd reads what the topic has gained since the last time.
func (c *collector) readToEnd(ctx context.Context) error {
	ends, err := c.ends(ctx)
	if err != nil {
		return err
	}
	if err := c.consumer.Assign(slices.Collect(maps.Keys(ends))...); err != nil {
		return err
	}
	for behind(c.consumer, ends) {
		records, err := pollExpected(ctx, c.consumer, c.Client.APITimeout, &c.quota)
		if err != nil {
			return err
		}
		for _, record := range records {
			if err := c.add(record); err != nil {
				return fmt.Errorf("%v at offset %d: %w", record.TopicPartition, record.Offset, err)
			}
		}
	}
	return nil
}

// ends waits for leaders, but not for the topic.
func (c *collector) ends(ctx context.Context) (ends map[client.TopicPartition]int64, err error) {
	var topic client.TopicMetadata
	err = c.cluster.Retry(ctx, func(ctx context.Context) error {
		metadata, err := c.cluster.Metadata(ctx, client.MetadataQuery{Topics: []string{c.Topic}})
		if err != nil {
			return err
		}
		topic = metadata.Topic(c.Topic)
		if errors.Is(topic.Err, kafka.UnknownTopicOrPartition) {
			return nil
		}
		if topic.Err != nil {
			return topic.Err
		}
		ends, err = endOffsets(ctx, c.cluster, partitionsOf(topic), false)
		return err
	})
	if err != nil {
		return nil, err
	}
	return ends, topic.Err
}

func (c *collector) add(record consume.Record) error {
	if string(record.Key) != c.Run || len(record.Headers) == 0 || record.Headers[0].Key != pieceHeader {
		return nil
	}
	c.unfinished += len(record.Value)
	if c.unfinished > maxResultMiB<<20 {
		return fmt.Errorf("the run's unfinished results are larger than the limit of %d MiB", maxResultMiB)
	}
	id := string(record.Headers[0].Value)
	c.texts[id] = append(c.texts[id], record.Value...)
	if !bytes.HasSuffix(record.Value, []byte("\n")) {
		return nil
	}
	result, err := decodeResult(c.texts[id])
	if err != nil {
		return err
	}
	c.workers = append(c.workers, result)
	c.unfinished -= len(c.texts[id])
	delete(c.texts, id)
	return nil
}
