package produce

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
)

// These errors say what to do next. Test for them with errors.Is. An error matches at most one of the first four,
// and still wraps its cause, such as kafka.TopicAuthorizationFailed. One that matches none is a mistake in the call
// or the record, or belongs to a record whose outcome is [Unknown].
var (
	// ErrRetriable means that the same call may succeed later, and is safe to repeat. Outside transactions it marks a
	// record that was not written for a reason that may pass. It also marks a Begin or an Abort that ran out of time.
	ErrRetriable = errors.New("try again")
	// ErrAbortRequired means that the transaction cannot commit. Call [Producer.Abort], and then begin another.
	ErrAbortRequired = errors.New("the transaction can only be aborted")
	// ErrCommitAgain means that a commit did not finish, and may have happened. Call [Producer.Commit] again.
	ErrCommitAgain = errors.New("call Commit again")
	// ErrFatal means that the producer can run no more transactions. Close it.
	ErrFatal = errors.New("the producer can only be closed")
	// ErrFenced is the [ErrFatal] of a producer whose transactional id has passed to a newer one, or whose
	// transaction outlasted transaction.timeout.ms. Brokers do not say which.
	ErrFenced = fmt.Errorf("fenced: %w", ErrFatal)
)

var (
	// ErrClosed is the error of a send after [Producer.Close], and of a record that Close gave up on.
	ErrClosed = errors.New("the producer is closed")
	// ErrAborted is the error of a record that was still waiting when its transaction was aborted.
	ErrAborted = errors.New("the transaction was aborted")
)

// advisedError has the text of its cause, and also matches one of the errors that say what to do next.
type advisedError struct{ cause, advice error }

func advise(advice, cause error) error { return &advisedError{cause: cause, advice: advice} }

func (e *advisedError) Error() string        { return e.cause.Error() }
func (e *advisedError) Unwrap() error        { return e.cause }
func (e *advisedError) Is(target error) bool { return errors.Is(e.advice, target) }

// transient reports whether a later attempt may succeed.
func transient(err error) bool {
	return client.Retriable(err) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// isAny reports whether err has one of the codes.
func isAny(err error, codes ...kafka.Error) bool {
	for _, code := range codes {
		if errors.Is(err, code) {
			return true
		}
	}
	return false
}

// timeout is an error that scripts know as TimeoutException, with what lay behind it if that is known.
func timeout(message string, cause error) error {
	err := &client.Error{Code: kafka.RequestTimedOut, Message: message}
	if cause == nil {
		return err
	}
	return fmt.Errorf("%w: %w", err, cause)
}
