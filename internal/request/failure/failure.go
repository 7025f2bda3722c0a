// Package failure marks errors with what the packages above the client need to know of them.
package failure

import "errors"

type unsent struct{ error }

func (u unsent) Unwrap() error { return u.error }

// Unsent marks err as a failure that came before the request was written, so that the request had no effect.
func Unsent(err error) error { return unsent{err} }

// IsUnsent reports whether err was marked by [Unsent].
func IsUnsent(err error) bool {
	_, marked := errors.AsType[unsent](err)
	return marked
}

// TimedOut ends a series of attempts that used up its time.
type TimedOut struct {
	Timeout error
	// Last is the failure of the last attempt.
	Last error
}

func (t *TimedOut) Error() string { return t.Timeout.Error() + ": " + t.Last.Error() }

// Unwrap puts the timeout first, so that its code is the one that errors.As finds.
func (t *TimedOut) Unwrap() []error { return []error{t.Timeout, t.Last} }
