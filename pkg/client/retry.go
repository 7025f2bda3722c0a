package client

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/failure"
)

// Retry calls attempt until it succeeds or fails in a way that is not [Retriable], within the configured
// retries and API timeout. After a failure it backs off, looks leaders and coordinators up afresh, and turns to
// another broker for the requests that any can serve.
//
// When time runs out, the error is a kafka.RequestTimedOut that also wraps the last failure.
func (c *Client) Retry(ctx context.Context, attempt func(context.Context) error) error {
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, c.config.APITimeout)
	defer cancel()

	var last error
	for failures := 1; ; failures++ {
		err := attempt(ctx)
		if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
			if last == nil {
				last = err
			}
			break
		}
		if !Retriable(err) {
			return err
		}
		c.forgetRoutes()
		last = err
		if failures > c.config.Retries {
			return err
		}
		delay := backoff.Delay(c.config.RetryBackoff, c.config.RetryBackoffMax, failures)
		c.config.notifyRetry(RetryEvent{Operation: "request", Failures: failures, Backoff: delay, Err: err})
		if !backoff.Sleep(ctx, delay) {
			break
		}
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	waited := time.Since(began).Round(100 * time.Millisecond)
	timeout := &Error{Code: kafka.RequestTimedOut, Message: fmt.Sprintf("Timed out after %v", waited)}
	return &failure.TimedOut{Timeout: timeout, Last: last}
}
