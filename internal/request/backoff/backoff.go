// Package backoff spaces out retries.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Delay is the pause after the given number of failures in a row. It doubles from first up to limit, and
// varies by a fifth so that clients that failed together do not return together.
func Delay(first, limit time.Duration, failures int) time.Duration {
	delay := first
	for ; failures > 1 && 0 < delay && delay < limit; failures-- {
		delay *= 2
	}
	return min(time.Duration(float64(delay)*(0.8+0.4*rand.Float64())), limit)
}

// Sleep waits for the delay, and reports false if ctx ended first.
func Sleep(ctx context.Context, delay time.Duration) bool {
	timer := time.NewTimer(delay)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
