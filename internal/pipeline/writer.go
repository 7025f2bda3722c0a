package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/kgo-cli/kgo/internal/request/grace"
)

// ErrBlocked says that an interrupted write was given up, because nobody read the output.
var ErrBlocked = errors.New("interrupted while the output was blocked")

// Writer is a sink that writes each batch's text at once.
type Writer struct{ Out io.Writer }

// Write goes on for half the grace period after ctx ends. The other half is for committing what was written.
// After an error the writer and the batch's memory must not be used again.
func (w Writer) Write(ctx context.Context, batch Batch) error {
	if len(batch.Text) == 0 {
		return nil
	}
	done := make(chan error, 1)
	go func() {
		_, err := w.Out.Write(batch.Text)
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-ctx.Done():
		select {
		case err = <-done:
		case <-time.After(grace.Period / 2):
			return ErrBlocked
		}
	}
	if err != nil {
		return fmt.Errorf("writing the output: %w", err)
	}
	return nil
}
