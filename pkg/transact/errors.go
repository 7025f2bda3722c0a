package transact

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// Both say that the transaction is aborted, and that the next Poll starts again from the last commit.
// They also match their cause, such as kafka.IllegalGeneration.
var (
	// ErrRewound has a cause that passes, such as a rebalance. Go on polling.
	ErrRewound = errors.New("the transaction was aborted, and its records will be read again")
	// ErrRejected has a cause that stays, such as a record that is too large or a topic that may not be written.
	// Stop, or poll again and send something else.
	ErrRejected = errors.New("the transaction was aborted, and would fail again")
)

var (
	errRebalanced  = errors.New("the group took away a partition that it had read")
	errAbortCalled = errors.New("the caller asked for it")
)

// kafka-go has no names for these codes.
const (
	staleMemberEpoch     kafka.Error = 113
	transactionAbortable kafka.Error = 120
)

// abortError has no Unwrap, because its cause may hold the producer's advice, which the session has already followed.
type abortError struct{ advice, cause error }

func newAbortError(cause error) error {
	if mayPass(cause) {
		return &abortError{advice: ErrRewound, cause: cause}
	}
	return &abortError{advice: ErrRejected, cause: cause}
}

func (e *abortError) Error() string      { return fmt.Sprintf("%v: %v", e.advice, e.cause) }
func (e *abortError) As(target any) bool { return errors.As(e.cause, target) }

func (e *abortError) Is(target error) bool {
	followed := isAny(target, produce.ErrAbortRequired, produce.ErrRetriable)
	return errors.Is(e.advice, target) || !followed && errors.Is(e.cause, target)
}

// byRebalance reports whether the group had moved on.
func byRebalance(err error) bool {
	return isAny(err, errRebalanced, kafka.IllegalGeneration, kafka.UnknownMemberId, kafka.RebalanceInProgress,
		staleMemberEpoch)
}

func mayPass(err error) bool {
	return byRebalance(err) || client.Retriable(err) ||
		isAny(err, errAbortCalled, context.Canceled, context.DeadlineExceeded, transactionAbortable,
			kafka.UnknownProducerId, kafka.InvalidProducerEpoch, kafka.InvalidTransactionState, kafka.Unknown)
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}
