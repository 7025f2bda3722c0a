package perf

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// A result goes into a topic as the text of its file, in pieces that any broker takes. Each has the run as its key, so
// that they stay in order, and a header that tells one result's pieces from another's. The last ends in a newline.
const (
	pieceBytes  = 256 << 10
	pieceHeader = "kgo-result"
)

// ResultsTopic carries the results of a run's workers to whoever merges them.
type ResultsTopic struct {
	Client client.Config
	Topic  string
	// Run tells this run's results from others in the topic.
	Run string
}

// Publish returns nil once the brokers have acknowledged all of the result.
func (t ResultsTopic) Publish(ctx context.Context, result *Result) error {
	var text bytes.Buffer
	if err := result.Save(&text); err != nil {
		return err
	}
	config := produce.DefaultConfig()
	t.Client.Retries = config.Client.Retries // A workload's own setting may be unsafe.
	config.Client = t.Client
	producer, err := produce.New(config)
	if err != nil {
		return err
	}

	var mu sync.Mutex
	var failure error
	fail := func(err error) {
		mu.Lock()
		defer mu.Unlock()
		failure = cmp.Or(failure, err)
	}
	headers := []kafka.Header{{Key: pieceHeader, Value: []byte(rand.Text())}}
	for piece := range slices.Chunk(text.Bytes(), pieceBytes) {
		record := produce.Record{Topic: t.Topic, Key: []byte(t.Run), Value: piece, Headers: headers}
		if err := producer.Send(ctx, record, func(sent produce.Result) { fail(sent.Err) }); err != nil {
			fail(err)
			break
		}
	}
	fail(producer.Close(ctx))
	if failure != nil {
		return fmt.Errorf("publishing the result: %w", failure)
	}
	return nil
}
