package console

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// parser fills in a record from a line without its ending. The record may point into the line.
type parser func(line []byte, record *produce.Record) error

// errNoRecord is a parser's answer for a line that is to be passed over.
var errNoRecord = errors.New("the line holds no record")

// sender takes the input's lines to the producer.
type sender struct {
	*produceOptions
	producer *produce.Producer
	parse    parser
	lines    *lineScanner
	report   *lineReport
	record   produce.Record // reused, since it escapes through the parser
	onResult func(produce.Result)
}

func (o *produceOptions) send(ctx context.Context, config produce.Config, parse parser) error {
	report, err := newLineReport(o.env, o.failedTo)
	if err != nil {
		return err
	}
	producer, err := produce.New(config)
	if err != nil {
		return errors.Join(err, report.close())
	}
	longest := config.MaxRequestSize
	if o.input == "json" {
		longest *= len(`\u0000`)
	}
	lines, release := scanLines(ctx, o.env.Stdin, longest)
	defer release()
	draining, stop := grace.Extend(ctx)
	defer stop()

	s := &sender{produceOptions: o, producer: producer, parse: parse, lines: lines, report: report}
	s.onResult = func(result produce.Result) { report.settle(&result, nil) }
	err = s.sendAll(draining)
	_ = producer.Close(draining) // What it gives up on has been reported by line.
	if errors.Is(err, context.Canceled) && o.env.Interactive {
		err = nil // That is how a person ends the input.
	}
	err = errors.Join(err, report.close())
	report.print(o.output)
	if err == nil && report.Failed+report.Unknown > 0 {
		return cli.Failed
	}
	return err
}

// sendAll returns what stopped it before the end of the input.
func (s *sender) sendAll(ctx context.Context) error {
	for {
		if s.env.Interactive && s.output == cli.Java {
			s.report.prompt()
		}
		line, err := s.lines.next()
		switch {
		case err == nil:
			if err := s.sendLine(ctx, line); err != nil {
				return s.giveUp(line, err)
			}
		case errors.Is(err, errLongLine):
			s.report.refuse(s.lines.number, err, io.MultiReader(bytes.NewReader(line), s.lines.restOfLine()))
		case errors.Is(err, io.EOF):
			return nil
		default:
			return fmt.Errorf("the input was read up to line %d: %w", s.lines.number, err)
		}
	}
}

// sendLine returns an error only if further lines would fare no better.
func (s *sender) sendLine(ctx context.Context, line []byte) error {
	number, record := s.lines.number, &s.record
	*record = produce.Record{Topic: s.topic, Tag: number, Headers: record.Headers[:0]}
	if err := s.parse(withoutEnding(line), record); err != nil {
		if !errors.Is(err, errNoRecord) {
			s.report.refuse(number, err, bytes.NewReader(line))
		}
		return nil
	}

	done := s.onResult
	if s.failedTo != "" {
		kept := bytes.Clone(line)
		done = func(result produce.Result) { s.report.settle(&result, kept) }
	}
	err := s.producer.Send(ctx, *record, done)
	switch {
	case err == nil && s.sync:
		_ = s.producer.Flush(ctx) // An interrupt also ends the input.
	case errors.Is(err, kafka.MessageSizeTooLarge), errors.Is(err, kafka.UnknownTopicOrPartition) && !errors.Is(err, kafka.RequestTimedOut):
		s.report.refuse(number, err, bytes.NewReader(line))
	default:
		return err
	}
	return nil
}

// giveUp keeps the refused line and all after it, if there is a file for them.
func (s *sender) giveUp(line []byte, cause error) error {
	s.report.abandon(io.MultiReader(bytes.NewReader(line), s.lines.rest()))
	return fmt.Errorf("line %d and all after it were not sent: %w", s.lines.number, cause)
}
