package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// Producer is where a loader's records go. Its methods are those of [produce.Producer].
type Producer interface {
	Send(ctx context.Context, record produce.Record, done func(produce.Result)) error
	Flush(context.Context) error
	Close(context.Context) error
}

// Loader sends each line of an input as a record. A line that fails is reported, and the others go on.
type Loader struct {
	Lines *Lines
	// Template is what each record starts from: its topic, and any partition, key and headers.
	Template               produce.Record
	Parse                  Parser
	EncodeKey, EncodeValue Encoder // may be nil
	Producer               Producer
	// Sync waits for each record's outcome before the next is sent.
	Sync bool
	// Prompt, if set, runs before each line is read.
	Prompt func()
	// Report is told of each line that was not acknowledged, by one goroutine at a time.
	Report func(*LineError)
	// FailedTo, if set, gets those lines, in the input's order. Call [Loader.Finish] to complete it.
	FailedTo io.Writer

	outcomes
	record  produce.Record // is used again, since it escapes through the parser
	encoded []byte
	unsent  []byte // the line at which Run stopped
}

// Run returns what stopped it before the end of the input. It closes the producer, so every line that was sent has its
// outcome by then. Once ctx ends, the lines that have been read have the grace period to arrive.
func (l *Loader) Run(ctx context.Context) error {
	l.start(l.Report, l.FailedTo)
	draining, stop := grace.Extend(ctx)
	defer stop()
	err := l.sendAll(ctx, draining)
	_ = l.Producer.Close(draining) // What it gives up on is reported line by line.
	return err
}

func (l *Loader) sendAll(ctx, draining context.Context) error {
	if err := topicpattern.Check(l.Template.Topic); err != nil { // The first line may be long in coming.
		message := fmt.Sprintf("%.300q is not a topic's name: %v", l.Template.Topic, err)
		return l.giveUp(1, nil, &client.Error{Code: kafka.InvalidTopic, Message: message})
	}
	for {
		if l.Prompt != nil {
			l.Prompt()
		}
		if l.Sync && ctx.Err() != nil { // There is no time for all that has been read, at one round trip each.
			return l.interrupted(ctx.Err())
		}
		line, err := l.Lines.next(ctx)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return l.interrupted(err)
		case l.Lines.cut:
			err = l.refuseLongLine(ctx, draining, line)
		default:
			err = l.sendLine(draining, line)
		}
		if err != nil {
			return err
		}
	}
}

func (l *Loader) interrupted(cause error) error {
	return fmt.Errorf("the input was read up to line %d: %w", l.Lines.number, cause)
}

func (l *Loader) giveUp(number uint64, line []byte, cause error) error {
	l.unsent = line
	l.countStop()
	return fmt.Errorf("line %d and all after it were not sent: %w", number, cause)
}

// sendLine returns an error only if further lines would fare no better.
func (l *Loader) sendLine(ctx context.Context, line []byte) error {
	number := l.Lines.number
	err := l.makeRecord(ctx, withoutEnding(line))
	if errors.Is(err, ErrNoRecord) {
		return nil
	}
	if err != nil && isFatal(err) {
		return l.giveUp(number, line, err)
	}

	sent := l.track(line)
	if sent.crowded {
		_ = l.Producer.Flush(ctx) // Only an interrupt fails it, which also ends the input.
	}
	if err == nil {
		err = l.Producer.Send(ctx, l.record, sent.done)
		if err != nil && !concernsOneRecord(err, l.Template.Partition != nil) {
			l.forget(sent)
			return l.giveUp(number, line, err)
		}
	}
	if err != nil {
		sent.done(produce.Result{Outcome: produce.NotWritten, Err: err, Tag: number})
	} else if l.Sync {
		_ = l.Producer.Flush(ctx)
	}
	return nil
}

func (l *Loader) makeRecord(ctx context.Context, line []byte) (err error) {
	record, template := &l.record, &l.Template
	spare := record.Headers[:0]
	*record = *template
	record.Tag = l.Lines.number
	record.Headers = spare
	record.Headers = append(record.Headers, template.Headers...)
	if err := l.Parse(line, record); err != nil {
		return err
	}
	l.encoded = l.encoded[:0]
	if l.EncodeKey != nil && record.Key != nil {
		record.Key, err = l.encode(ctx, l.EncodeKey, record.Key)
		if err != nil {
			return fmt.Errorf("encoding the key: %w", err)
		}
	}
	if l.EncodeValue != nil && record.Value != nil {
		record.Value, err = l.encode(ctx, l.EncodeValue, record.Value)
		if err != nil {
			return fmt.Errorf("encoding the value: %w", err)
		}
	}
	return nil
}

func (l *Loader) encode(ctx context.Context, encode Encoder, text []byte) ([]byte, error) {
	if l.encoded == nil {
		l.encoded = make([]byte, 0, 1024) // An empty result must not be nil, which is null.
	}
	start := len(l.encoded)
	encoded, err := encode(ctx, l.encoded, text, &l.record)
	if err != nil || encoded == nil {
		return nil, err
	}
	l.encoded = encoded
	return encoded[start:], nil
}

// concernsOneRecord tells a record that Send refused for what it is from a failure that all would share.
func concernsOneRecord(err error, onePartition bool) bool {
	noSuchPartition := errors.Is(err, kafka.UnknownTopicOrPartition) && !errors.Is(err, kafka.RequestTimedOut)
	return errors.Is(err, kafka.MessageSizeTooLarge) || errors.Is(err, kafka.InvalidRecord) ||
		noSuchPartition && !onePartition
}
