package transact

import (
	"context"
	"errors"
	"fmt"

	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/produce"
)

var errCommitPending = fmt.Errorf("the last commit may have happened: %w", produce.ErrCommitAgain)

// begin sees to it that a transaction is open.
func (s *Session) begin(ctx context.Context) error {
	switch {
	case s.fatal != nil:
		return s.fatal
	case s.state == open:
		return nil
	case s.state == committing:
		return errCommitPending
	}
	if err := s.finishAbort(ctx); err != nil {
		return err
	}
	if err := s.producer.Begin(ctx); err != nil {
		return s.noteFatal(err)
	}
	s.state = open
	return nil
}

// Commit commits all that was sent since the last commit, with the offsets of all that was polled.
// Its error says what to do next:
//
//   - [ErrRewound]: nothing is committed. Drop what was worked out from those records, and poll again.
//   - [ErrRejected]: the same, but the same output would fail again.
//   - [produce.ErrCommitAgain]: time ran out, and the commit may have happened. Call Commit again.
//   - [produce.ErrFatal], of which [produce.ErrFenced] is one: close the session.
//     A new one goes on from the last commit.
func (s *Session) Commit(ctx context.Context) error {
	if err := s.check(); err != nil || s.state == ready {
		return err
	}
	if s.state == open {
		if err := s.sendPositions(ctx); err != nil {
			return s.abort(ctx, err)
		}
		s.state = committing
	}
	err := s.producer.Commit(ctx)
	switch {
	case err == nil:
		s.state = ready
		clear(s.starts)
		return nil
	case errors.Is(err, produce.ErrCommitAgain):
		return err
	default:
		s.state = open
		return s.abort(ctx, err)
	}
}

func (s *Session) sendPositions(ctx context.Context) error {
	if len(s.starts) == 0 {
		return nil
	}
	// The member is read first. If it loses its partitions after that, the coordinator refuses it. If it has lost them
	// before, and has joined again, it has no positions.
	member := s.consumer.Member()
	positions := s.consumer.Positions()
	for tp := range s.starts {
		if _, owned := positions[tp]; !owned {
			return errRebalanced
		}
	}
	return s.producer.SendPositions(ctx, member, positions)
}

// Abort takes back all that was sent since the last commit, and rewinds the consumer, so that Poll returns the same
// records again. Until then, Send and Commit fail with [ErrRewound]. Its errors are [produce.ErrCommitAgain] after a
// Commit that did not finish, [produce.ErrFatal], and [produce.ErrRetriable], after which the next Poll finishes
// the abort.
func (s *Session) Abort(ctx context.Context) error {
	switch {
	case s.fatal != nil:
		return s.fatal
	case s.state == committing:
		return errCommitPending
	case s.state == open:
		s.rewind(errAbortCalled)
	}
	return s.finishAbort(ctx)
}

// abort gives the transaction up because of a failure, and returns what to tell the caller.
func (s *Session) abort(ctx context.Context, cause error) error {
	if errors.Is(cause, produce.ErrFatal) || errors.Is(cause, produce.ErrCommitAgain) {
		return s.noteFatal(cause)
	}
	s.rewind(cause)
	_ = s.finishAbort(ctx) // The next Poll tries again, unless the failure is fatal.
	return s.check()
}

func (s *Session) rewind(cause error) {
	for tp, offset := range s.starts {
		// A partition that is no longer assigned needs no seek: its next owner starts at the group's commit.
		_ = s.consumer.Seek(consume.AtOffset(offset), tp)
	}
	clear(s.starts)
	if s.state == open {
		s.state = aborting
	}
	s.rewound = newAbortError(cause)
}

func (s *Session) finishAbort(ctx context.Context) error {
	if s.state != aborting {
		return nil
	}
	if err := s.producer.Abort(ctx); err != nil {
		return s.noteFatal(err)
	}
	s.state = ready
	return nil
}

func (s *Session) noteFatal(err error) error {
	if errors.Is(err, produce.ErrFatal) {
		s.fatal = err
	}
	return err
}
