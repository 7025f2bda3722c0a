// Package each runs requests that carry many items, so that every item gets an outcome of its own.
package each

import (
	"context"
	"errors"
	"sync"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/failure"
	"github.com/kgo-cli/kgo/pkg/client"
)

var errLeftOut = errors.New("the broker's reply left it out")

// Outcome is one item's answer or failure.
type Outcome[V any] struct {
	Value V
	Err   error
	// Unanswered is true if an attempt got no answer, and may have taken effect.
	Unanswered bool
}

// Report records an item's outcome. It is safe for concurrent use.
type Report[K comparable, V any] func(key K, value V, err error)

// Fail gives all of keys the same failure.
func (report Report[K, V]) Fail(keys []K, err error) {
	var nothing V
	for _, key := range keys {
		report(key, nothing, err)
	}
}

// Retry calls attempt with the keys that have no final outcome, until none is left or the client's time for a
// call is up. The result has every key. An error from attempt is that of each key that it did not report.
func Retry[K comparable, V any](ctx context.Context, c *client.Client, keys []K,
	attempt func(ctx context.Context, pending []K, report Report[K, V]) error,
) map[K]Outcome[V] {
	outcomes := make(map[K]Outcome[V], len(keys))
	var pending []K
	for _, key := range keys {
		if _, repeated := outcomes[key]; !repeated {
			outcomes[key] = Outcome[V]{}
			pending = append(pending, key)
		}
	}
	if len(pending) == 0 {
		return outcomes
	}

	err := c.Retry(ctx, func(ctx context.Context) (again error) {
		reported := Once(ctx, pending, attempt)
		asked := pending
		pending = nil
		for _, key := range asked {
			earlier, outcome := outcomes[key], reported[key]
			cutOff := ctx.Err() != nil && errors.Is(outcome.Err, ctx.Err())
			unfinished := cutOff || transient(outcome.Err)
			outcome.Unanswered = earlier.Unanswered || unfinished && unanswered(outcome.Err)
			if unfinished {
				pending = append(pending, key)
				again = outcome.Err
			}
			if cutOff && earlier.Err != nil { // The earlier failure says more than that time ran out.
				outcome.Err = earlier.Err
			}
			outcomes[key] = outcome
		}
		return again
	})
	for _, key := range pending {
		outcomes[key] = Outcome[V]{Err: ownError(outcomes[key].Err, err), Unanswered: outcomes[key].Unanswered}
	}
	return outcomes
}

// ownError is the error of an item whose last failure was last, when the retries of all items ended with ended.
func ownError(last, ended error) error {
	if timedOut, ok := errors.AsType[*failure.TimedOut](ended); ok {
		return &failure.TimedOut{Timeout: timedOut.Timeout, Last: last}
	}
	if errors.Is(ended, context.Canceled) {
		return ended
	}
	return last
}

// Once is [Retry] with a single attempt.
func Once[K comparable, V any](ctx context.Context, keys []K,
	attempt func(context.Context, []K, Report[K, V]) error,
) map[K]Outcome[V] {
	var mu sync.Mutex
	reported := make(map[K]Outcome[V], len(keys))
	err := attempt(ctx, keys, func(key K, value V, err error) {
		mu.Lock()
		defer mu.Unlock()
		reported[key] = Outcome[V]{Value: value, Err: err}
	})
	if err == nil {
		err = errLeftOut
	}
	for _, key := range keys {
		if _, ok := reported[key]; !ok {
			reported[key] = Outcome[V]{Err: err}
		}
	}
	return reported
}

// unanswered reports whether the broker may have acted on a request that failed with err.
func unanswered(err error) bool {
	if failure.IsUnsent(err) {
		return false
	}
	code, fromBroker := errors.AsType[kafka.Error](err)
	return !fromBroker || code == kafka.RequestTimedOut
}

// final marks a failure that is not worth waiting out.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// Final keeps Retry from trying again after err, whatever its code.
func Final(err error) error { return final{err} }

// transient departs from the clients' table in one code: to an operator, a topic that is missing is an answer.
func transient(err error) bool {
	_, isFinal := errors.AsType[final](err)
	return client.Retriable(err) && !isFinal && !errors.Is(err, kafka.UnknownTopicOrPartition)
}
