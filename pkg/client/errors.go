package client

import (
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/errcode"
	"github.com/kgo-cli/kgo/internal/request/failure"
)

// ErrClosed is the error of a request on a [Client] or [Conn] that its owner has closed.
var ErrClosed = errors.New("the client is closed")

// ErrUnsupported marks a request that was not sent, because the broker lacks its API or the version needed. Such an
// error is also a kafka.UnsupportedVersion.
var ErrUnsupported = errors.New("the broker does not support the request")

// Error is a failure that has a Kafka error code. Test for one with errors.Is(err, kafka.TopicAlreadyExists).
type Error struct {
	Code kafka.Error
	// Message is the broker's or the client's explanation. It may be empty.
	Message string
}

// ErrorFor returns the [Error] for a code and message taken from a reply, or nil if the code is 0.
func ErrorFor(code int16, message string) error {
	if code == 0 {
		return nil
	}
	return &Error{Code: kafka.Error(code), Message: message}
}

func (e *Error) Error() string {
	if e.Message != "" {
		return e.Message
	}
	return errcode.Describe(e.Code)
}

// Unwrap returns the code.
func (e *Error) Unwrap() error { return e.Code }

// Retriable reports whether err may go away by itself: a broken connection, or a code such as
// NOT_LEADER_OR_FOLLOWER. It does not say whether the request took effect.
func Retriable(err error) bool {
	if code, ok := errors.AsType[kafka.Error](err); ok {
		return errcode.Retriable(code)
	}
	_, broken := errors.AsType[*connectionError](err)
	return broken
}

// connectionError is a failure to reach a broker, or to hear from it.
type connectionError struct {
	address string
	cause   error
}

func (e *connectionError) Error() string { return fmt.Sprintf("broker at %s: %v", e.address, e.cause) }
func (e *connectionError) Unwrap() error { return e.cause }

// unsent marks a failure that came before a request was written. It leaves ErrClosed, a context's own error and
// an Error as they are, since callers may compare or assert those.
func unsent(ctx context.Context, err error) error {
	if _, coded := errors.AsType[kafka.Error](err); coded || errors.Is(err, ErrClosed) || errors.Is(ctx.Err(), err) {
		return err
	}
	return failure.Unsent(err)
}

// unsupportedError is both an [Error] and [ErrUnsupported].
type unsupportedError struct{ cause *Error }

func unsupported(message string) error {
	return unsupportedError{&Error{Code: kafka.UnsupportedVersion, Message: message}}
}

func (e unsupportedError) Error() string   { return e.cause.Error() }
func (e unsupportedError) Unwrap() []error { return []error{e.cause, ErrUnsupported} }
