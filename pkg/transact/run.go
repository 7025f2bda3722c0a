package transact

import (
	"context"
	"errors"
	"io"
	"time"

	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

const (
	// commitInterval is how long Run adds to a transaction while records are at hand. Kafka Streams has the same.
	commitInterval = 100 * time.Millisecond
	// maxAttempts is how often in a row Run tries a transaction that fails for another cause than a rebalance.
	maxAttempts = 10
)

// Run calls transform for each record, and commits whenever it has caught up, and otherwise every 100 ms. transform
// sends its results with [Session.Send], and returns that call's error. After a rewind it sees records again.
//
// Run returns nil when a consumer with [consume.Config.Until] has committed all. Otherwise it ends with ctx, an error
// of transform or of Poll, [ErrRejected], [produce.ErrFatal], or the tenth failure in a row. What is not committed by
// then is rewound, unless the error is [produce.ErrCommitAgain].
func (s *Session) Run(ctx context.Context, transform func(context.Context, consume.Record) error) error {
	for failures := 0; ; {
		atEnd, err := s.runTransaction(ctx, transform)
		switch {
		case err == nil && atEnd:
			return nil
		case err == nil:
			failures = 0
		case errors.Is(err, ErrRewound) && byRebalance(err) && ctx.Err() == nil:
		case isAny(err, ErrRewound, produce.ErrRetriable, produce.ErrCommitAgain) && ctx.Err() == nil &&
			failures+1 < maxAttempts:
			failures++
		default:
			_ = s.Abort(ctx) // If ctx has ended, Close or the next Poll finishes it.
			return err
		}
	}
}

func (s *Session) runTransaction(
	ctx context.Context, transform func(context.Context, consume.Record) error,
) (atEnd bool, err error) {
	if s.state == committing {
		return false, s.Commit(ctx)
	}
	var began time.Time
	for {
		records, err := s.Poll(ctx)
		if err == io.EOF { //nolint:errorlint // A broken connection may wrap it.
			return true, s.Commit(ctx)
		}
		if err != nil {
			return false, err
		}
		if began.IsZero() {
			began = time.Now()
		}
		for i := range records {
			if err := transform(ctx, records[i]); err != nil {
				_ = s.Abort(ctx) // The rest of this poll must not count as done, whatever the error says.
				return false, err
			}
		}
		// A rebalance waits for the next Poll, so a commit before it saves the work.
		if !s.consumer.Buffered() || s.consumer.Rebalancing() || time.Since(began) >= commitInterval {
			return false, s.Commit(ctx)
		}
	}
}
