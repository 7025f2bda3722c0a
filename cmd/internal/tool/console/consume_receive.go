package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

const outputChunk = 256 << 10

// receiver prints what the consumer reads. The consumer commits what earlier polls returned, so each poll is
// either written out in full or taken back before the next.
type receiver struct {
	*consumeOptions
	consumer  *consume.Consumer
	format    formatter
	pending   []byte
	processed int64
}

func (o *consumeOptions) receive(ctx context.Context, config consume.Config, format formatter, onePartition bool) error {
	consumer, err := consume.New(config)
	if err != nil {
		return err
	}
	draining, stop := grace.Extend(ctx)
	defer stop()
	reading, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	r := &receiver{consumeOptions: o, consumer: consumer, format: format}
	if err := r.subscribe(onePartition, abort); err != nil {
		return errors.Join(err, consumer.Close(draining))
	}

	failure := r.explain(r.printAll(reading, draining))
	if err := consumer.Close(draining); err != nil {
		failure = o.env.Fail(err, "the records printed last may be read again")
	}
	o.env.Notice(fmt.Sprintf("Processed a total of %d messages", r.processed))
	if o.systestEvents {
		o.env.Println("shutdown_complete")
	}
	return failure
}

func (r *receiver) subscribe(onePartition bool, abort context.CancelCauseFunc) error {
	switch tp := (client.TopicPartition{Topic: r.topic, Partition: r.partition}); {
	case r.include != "":
		pattern, err := topicpattern.Exact(r.include)
		if err != nil {
			return cli.Usage(err)
		}
		return r.consumer.SubscribeMatching(pattern.Matcher(abort))
	case !onePartition:
		return r.consumer.Subscribe(r.topic)
	case r.offset == "":
		return r.consumer.Assign(tp)
	default:
		start, err := parseOffset(r.offset)
		if err != nil {
			return err
		}
		return cmp.Or(r.consumer.Assign(tp), r.consumer.Seek(start, tp))
	}
}

// explain says why the reading ended, where Java does, and returns the command's outcome.
func (r *receiver) explain(end error) error {
	bounded := r.maxMessages >= 0 || r.untilEnd || r.untilTime != ""
	switch {
	case errors.Is(end, io.EOF), errors.Is(end, context.Canceled) && !bounded && len(r.pending) == 0:
		return nil
	case cli.OutputClosed(end):
		r.env.Notice("Unable to write to standard out, closing consumer.")
		return nil
	case errors.Is(end, errIdle):
		r.env.LogError(fmt.Errorf("%w (%w)", &client.Error{Code: kafka.RequestTimedOut, Message: fmt.Sprintf("stopping after %d ms", r.timeoutMillis)}, end))
		if client.Retriable(end) || r.untilEnd || r.untilTime != "" {
			return cli.Failed
		}
		return nil
	default:
		r.env.LogError(end)
		return cli.Failed
	}
}

var errIdle = errors.New("no record came")

// printAll returns io.EOF when it has printed all that was asked for.
func (r *receiver) printAll(ctx, draining context.Context) error {
	left := r.maxMessages
	if left < 0 {
		left = math.MaxInt64
	}
	for r.processed < left {
		records, err := r.poll(ctx, int(min(left-r.processed, math.MaxInt32)))
		if err != nil {
			return err
		}
		written, err := r.print(draining, records)
		if r.processed += int64(written); err != nil {
			r.takeBack(records[written:])
			return err
		}
	}
	return io.EOF
}

// poll waits for at least one record.
func (r *receiver) poll(ctx context.Context, limit int) (records []consume.Record, err error) {
	if r.timeoutMillis >= 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, max(cli.Millis(r.timeoutMillis), time.Millisecond))
		defer cancel()
	}
	for len(records) == 0 && err == nil {
		records, err = r.consumer.PollAtMost(ctx, limit)
	}
	switch {
	case err == nil || ctx.Err() == nil:
		return records, err
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, context.Cause(ctx)
	case client.Retriable(err):
		return nil, fmt.Errorf("%w: %w", errIdle, err)
	default:
		return nil, errIdle
	}
}

// print returns how many of the records it has dealt with.
func (r *receiver) print(ctx context.Context, records []consume.Record) (written int, err error) {
	if r.output == cli.Table {
		r.pending = appendTable(r.pending, records)
	}
	for i := range records {
		record := &records[i]
		out, bad := r.format(r.pending, record)
		if bad == nil {
			if r.pending = out; len(out) < outputChunk || r.output == cli.Table {
				continue
			}
		}
		if err := r.flush(ctx); err != nil {
			return written, err
		}
		if written = i + 1; bad == nil {
			continue
		}
		bad = fmt.Errorf("%v at offset %d: %w", record.TopicPartition, record.Offset, bad)
		if !r.skipOnError {
			return i, bad
		}
		r.env.LogError(fmt.Errorf("skipping %w", bad))
	}
	if err := r.flush(ctx); err != nil {
		return written, err
	}
	return len(records), nil
}

// flush gives up on an output that stays blocked after an interrupt. What it could not write stays pending.
func (r *receiver) flush(ctx context.Context) error {
	if len(r.pending) == 0 {
		return nil
	}
	done := make(chan error, 1)
	go func(chunk []byte) {
		_, err := r.env.Stdout.Write(chunk)
		done <- err
	}(r.pending)
	select {
	case err := <-done:
		if err != nil {
			return fmt.Errorf("writing the output: %w", err)
		}
		r.pending = r.pending[:0]
		return nil
	case <-ctx.Done():
		return fmt.Errorf("the output is blocked: %w", ctx.Err())
	}
}

// takeBack keeps records from being committed.
func (r *receiver) takeBack(records []consume.Record) {
	seen := map[client.TopicPartition]bool{}
	for _, record := range records {
		if !seen[record.TopicPartition] {
			seen[record.TopicPartition] = true
			_ = r.consumer.Seek(consume.AtOffset(record.Offset), record.TopicPartition) // One that is lost is not committed either.
		}
	}
}
