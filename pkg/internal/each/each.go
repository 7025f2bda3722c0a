// Package each runs requests that carry many items, so that every item gets an outcome of its own.
package each

import (
	"context"
	"errors"
	"net"
	"sync"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/pkg/client"
)

var errLeftOut = errors.New("the broker's reply left it out")

// Outcome is one item's answer or failure.
type Outcome[V any] struct {
	Value V
	Err   error
	// Unanswered is true if an earlier attempt may have taken effect.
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
			outcomes[key], pending = Outcome[V]{}, append(pending, key)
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
			outcome := reported[key]
			outcome.Unanswered = outcomes[key].Unanswered || unanswered(outcomes[key].Err)
			if outcomes[key] = outcome; transient(outcome.Err) || ctx.Err() != nil && errors.Is(outcome.Err, ctx.Err()) {
				pending, again = append(pending, key), outcome.Err
			}
		}
		return again
	})
	for _, key := range pending {
		outcomes[key] = Outcome[V]{Err: err}
	}
	return outcomes
}

// Once is [Retry] with a single attempt.
func Once[K comparable, V any](ctx context.Context, keys []K, attempt func(context.Context, []K, Report[K, V]) error) map[K]Outcome[V] {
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

func unanswered(err error) bool {
	if code, fromBroker := errors.AsType[kafka.Error](err); fromBroker {
		return code == kafka.RequestTimedOut
	}
	failed, onNetwork := errors.AsType[*net.OpError](err)
	return err != nil && (!onNetwork || failed.Op != "dial")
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
