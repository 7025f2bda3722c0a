// Package grace gives interrupted work a bounded time to finish what it has begun.
package grace

import (
	"context"
	"time"
)

// Period is long enough for a healthy cluster to take a full buffer, and shorter than container runtimes wait.
const Period = 5 * time.Second

// Extend returns a context that ends one Period after ctx does.
func Extend(ctx context.Context) (context.Context, context.CancelFunc) { return ExtendBy(ctx, Period) }

// ExtendBy returns a context that ends one period after ctx does.
func ExtendBy(ctx context.Context, period time.Duration) (context.Context, context.CancelFunc) {
	extended, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() {
		timer := time.AfterFunc(period, cancel)
		context.AfterFunc(extended, func() { timer.Stop() })
	})
	return extended, func() {
		stop()
		cancel()
	}
}
