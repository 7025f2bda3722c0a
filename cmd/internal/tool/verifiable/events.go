// Package verifiable has the stand-ins for kafka-verifiable-producer, -consumer and -share-consumer. They print what
// they do as lines of JSON, which Kafka's system tests read.
package verifiable

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// header begins every event, and is all of some.
type header struct {
	Timestamp int64  `json:"timestamp"`
	Name      string `json:"name"`
}

// event is a struct that embeds a header.
type event interface{ stamp(millis int64) }

func (h *header) stamp(millis int64) { h.Timestamp = millis }

func named(name string) header { return header{Name: name} }

// events writes to standard output. It is safe for concurrent use.
type events struct {
	env *cli.Env

	mu     sync.Mutex
	buffer bytes.Buffer
	lost   error // the first failure to write
}

// emit writes the events at once. After a failure it writes no more, and returns that failure each time.
func (e *events) emit(list ...event) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.lost != nil {
		return e.lost
	}
	e.buffer.Reset()
	encoder := json.NewEncoder(&e.buffer)
	encoder.SetEscapeHTML(false)
	millis := e.env.Now().UnixMilli()
	for _, one := range list {
		one.stamp(millis)
		if err := encoder.Encode(one); err != nil {
			return err
		}
	}
	if _, err := e.env.Stdout.Write(e.buffer.Bytes()); err != nil {
		e.lost = fmt.Errorf("writing the events: %w", err)
	}
	return e.lost
}

// failure is why the events can no longer be written, or nil.
func (e *events) failure() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.lost
}

// note is emit for callbacks. A failure comes back from the next emit.
func (e *events) note(one event) { _ = e.emit(one) }

func (e *events) mark(name string) error { return e.emit(&header{Name: name}) }

// runConsumer frames a consumer's work with the events of its start and end. Being interrupted is the normal end of
// one without a limit.
func (e *events) runConsumer(ctx context.Context, limited bool, work, shutDown func() error) error {
	err := e.mark("startup_complete")
	if err == nil {
		err = work()
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		_ = e.mark("shutdown_requested") // The last event returns the failure.
		if !limited {
			err = nil
		}
	}
	failures := cli.Failures{err}
	failures.Add(shutDown())
	if lost := e.mark("shutdown_complete"); !errors.Is(err, lost) {
		failures.Add(lost)
	}
	return failures.Err()
}

type partition struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
}

func partitionOf(tp client.TopicPartition) partition { return partition{tp.Topic, tp.Partition} }

type recordData struct {
	header
	Key   *string `json:"key"`
	Value *string `json:"value"`
	partition
	Offset int64 `json:"offset"`
}

func recordEvents(records []consume.Record) (list []event) {
	for _, r := range records {
		list = append(list,
			&recordData{named("record_data"), nullable(r.Key), nullable(r.Value), partitionOf(r.TopicPartition), r.Offset})
	}
	return list
}

func nullable(data []byte) *string {
	if data == nil {
		return nil
	}
	return new(string(data))
}

// byPartition splits a poll's records, and keeps their order.
func byPartition(records []consume.Record) (parts [][]consume.Record) {
	index := map[client.TopicPartition]int{}
	for _, record := range records {
		at, seen := index[record.TopicPartition]
		if !seen {
			at = len(parts)
			index[record.TopicPartition] = at
			parts = append(parts, nil)
		}
		parts[at] = append(parts[at], record)
	}
	return parts
}
