// Package wake lets goroutines tell one that there is work.
package wake

import "context"

// Signal wakes one goroutine. Calls that come before it wakes count as one.
type Signal chan struct{}

// New returns a signal that is not raised.
func New() Signal { return make(Signal, 1) }

// Raise never blocks.
func (s Signal) Raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// Await reports false if ctx ends first.
func (s Signal) Await(ctx context.Context) bool {
	select {
	case <-s:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
