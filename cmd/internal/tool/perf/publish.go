package perf

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/perf"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// A result goes into a topic as the text of its file, in pieces that any broker takes. Each has the run as its key, so
// that they stay in order, and a header that tells one result's pieces from another's. The last ends in a newline.
const pieceBytes, pieceHeader = 256 << 10, "kgo-result"

func (s *session) addPublishFlags(flags *pflag.FlagSet) {
	flags.StringVar(&s.resultsTopic, "results-topic", "", "`name` of the topic that carries the workers' results")
	flags.StringVar(&s.runID, "run", "", "`id` of the run in that topic")
}

func (*session) checkPublishing(rules *cli.Rules) {
	rules.Needs("results-topic", "run")
	rules.Needs("run", "results-topic")
}

func (s *session) publish(ctx context.Context, result *perf.Result) error {
	if s.resultsTopic == "" {
		return nil
	}
	given, err := s.cluster.Producer(ctx, s.env, nil)
	if err != nil {
		return err
	}
	config := produce.DefaultConfig() // The workload's own settings may be unsafe.
	given.Client.Retries = config.Client.Retries
	config.Client = given.Client
	producer, err := produce.New(config)
	if err != nil {
		return err
	}
	headers := []kafka.Header{{Key: pieceHeader, Value: []byte(rand.Text())}}
	for piece := range slices.Chunk([]byte(cli.CompactJSON(result)+"\n"), pieceBytes) {
		if err == nil {
			err = producer.Send(ctx, produce.Record{Topic: s.resultsTopic, Key: []byte(s.runID), Value: piece, Headers: headers}, nil)
		}
	}
	if err = errors.Join(err, producer.Close(ctx)); err != nil {
		return fmt.Errorf("publishing the result: %w", err)
	}
	return nil
}

// collect reads the topic to its end, so that a repeated worker shows. If some are missing, it then follows the topic until the wait is over.
func (s *session) collect(ctx context.Context, wait time.Duration) (workers []*perf.Result, err error) {
	config, err := s.cluster.Consumer(ctx, s.env, nil)
	if err != nil {
		return nil, err
	}
	waiting, stop := context.WithTimeout(ctx, wait)
	defer stop()
	config.Group, config.Reset, config.CreateTopics = "", consume.Beginning(), false
	toEnd := config
	toEnd.Until = consume.End()
	cli.Await(ctx, wait, func() bool {
		workers, err = s.readTopic(ctx, toEnd, func([]*perf.Result) bool { return false })
		return !errors.Is(err, kafka.UnknownTopicOrPartition)
	})
	if err == nil && !allThere(workers) && waiting.Err() == nil {
		later, lateErr := s.readTopic(waiting, config, allThere)
		if len(later) > len(workers) {
			workers = later
		}
		if !errors.Is(lateErr, context.DeadlineExceeded) {
			err = lateErr
		}
	}
	if err == nil && len(workers) == 0 {
		err = fmt.Errorf("topic %s has no result of the run %q", s.resultsTopic, s.runID)
	}
	return workers, err
}

func allThere(workers []*perf.Result) bool {
	return len(workers) > 0 && len(workers) >= workers[0].Setup.Shard.Count
}

func (s *session) readTopic(ctx context.Context, config consume.Config, enough func([]*perf.Result) bool) (workers []*perf.Result, err error) {
	consumer, err := consume.New(config)
	if err != nil {
		return nil, err
	}
	defer func() { _ = consumer.Close(ctx) }()
	texts := map[string][]byte{}
	for err = consumer.Subscribe(s.resultsTopic); err == nil && !enough(workers); {
		var records []consume.Record
		records, err = consumer.Poll(ctx)
		for _, r := range records {
			if string(r.Key) != s.runID || len(r.Headers) == 0 || r.Headers[0].Key != pieceHeader {
				continue
			}
			id := string(r.Headers[0].Value)
			if texts[id] = append(texts[id], r.Value...); bytes.HasSuffix(r.Value, []byte("\n")) {
				result, err := perf.ReadResult(bytes.NewReader(texts[id]))
				if err != nil {
					return nil, fmt.Errorf("%v at offset %d: %w", r.TopicPartition, r.Offset, err)
				}
				workers = append(workers, result)
				delete(texts, id)
			}
		}
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return workers, err
}
