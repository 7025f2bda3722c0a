package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// refuseLongLine takes a line that is too long for memory from the input to FailedTo, piece by piece.
func (l *Loader) refuseLongLine(ctx, draining context.Context, piece []byte) error {
	tooLong := &client.Error{Code: kafka.MessageSizeTooLarge, Message: "the line is too long for max.request.size"}
	if l.failed != nil {
		if err := l.Producer.Flush(draining); err != nil { // Earlier lines that fail must come first.
			return l.giveUp(l.Lines.number, piece, tooLong)
		}
	}
	l.count(produce.Result{Outcome: produce.NotWritten, Err: tooLong, Tag: l.Lines.number})
	for {
		if l.failed != nil {
			_ = l.failed.keep(piece) // Finish reports it.
		}
		if !l.Lines.cut {
			return nil
		}
		var err error
		piece, err = l.Lines.next(ctx)
		if err != nil {
			return l.interrupted(err)
		}
	}
}

// Finish completes FailedTo. With keepRest it adds the input that Run did not get to. Once ctx has ended, that is all
// of a file, but only what a pipe or a terminal brings within a second.
func (l *Loader) Finish(ctx context.Context, keepRest bool) error {
	if l.failed == nil {
		return nil
	}
	err := l.failed.keep(l.unsent)
	if keepRest && err == nil {
		err = l.keepRest(ctx)
	}
	if failure := l.failed.finish(); failure != nil {
		return failure
	}
	return err
}

func (l *Loader) keepRest(ctx context.Context) error {
	reading, stop := grace.ExtendBy(ctx, time.Second)
	defer stop()
	if l.Lines.isFile {
		reading = context.WithoutCancel(ctx)
	}
	for {
		if !l.Lines.hasLine() { // What has come so far must not wait for an input that is silent.
			_ = l.failed.flush()
		}
		line, err := l.Lines.next(reading)
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil && reading.Err() != nil:
			return fmt.Errorf("the input had not ended, and was kept up to line %d", l.Lines.number)
		case err != nil:
			return err
		}
		if err := l.failed.keep(line); err != nil {
			return err
		}
	}
}
