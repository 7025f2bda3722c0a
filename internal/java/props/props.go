// Package props reads properties files as Java does, and typed values out of them.
package props

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Reader stores each property that is set, leaves the others at their defaults and collects what is wrong.
// A property with an empty value counts as not set, because templates write them so.
type Reader struct {
	values map[string]string
	errs   []error
	// notUTF8 has the keys that errs names for that reason.
	notUTF8 []string
}

// NewReader reads from values.
func NewReader(values map[string]string) *Reader { return &Reader{values: values} }

// Err names every bad property met so far.
func (r *Reader) Err() error { return errors.Join(r.errs...) }

// Get returns a value without the spaces around it. One that is not UTF-8 is recorded as a problem, so that a file may
// have such values for other programs.
func (r *Reader) Get(key string) string {
	if err := CheckUTF8(key, r.values[key]); err != nil && !slices.Contains(r.notUTF8, key) {
		r.notUTF8 = append(r.notUTF8, key)
		r.errs = append(r.errs, err)
	}
	return strings.TrimSpace(r.values[key])
}

// Has reports whether key is set.
func (r *Reader) Has(key string) bool { return r.Get(key) != "" }

// Reject records a problem with key. It quotes the value, so it must not be used for a secret.
func (r *Reader) Reject(key, reason string) {
	r.errs = append(r.errs, fmt.Errorf("property %s=%s: %s", key, r.Get(key), reason))
}

// Fail records a problem with key, and does not quote its value.
func (r *Reader) Fail(key string, err error) {
	r.errs = append(r.errs, fmt.Errorf("property %s: %w", key, err))
}

// String stores a text.
func (r *Reader) String(key string, into *string) {
	if r.Has(key) {
		*into = r.Get(key)
	}
}

// List returns the items of a comma-separated value.
func (r *Reader) List(key string) []string {
	return strings.FieldsFunc(r.Get(key), func(c rune) bool { return c == ',' || c == ' ' || c == '\t' })
}

// Bool stores true or false.
func (r *Reader) Bool(key string, into *bool) {
	Choice(r, key, into, Word("true", true), Word("false", false))
}

// Int stores a whole number that is at least least.
func (r *Reader) Int(key string, into *int, least int) {
	if n, ok := r.number(key, int64(least), math.MaxInt); ok {
		*into = int(n)
	}
}

// Millis stores a number of milliseconds. Java's Long.MAX_VALUE, which stands for "never", becomes a century.
func (r *Reader) Millis(key string, into *time.Duration) {
	const century = 100 * 365 * 24 * time.Hour
	if n, ok := r.number(key, 0, math.MaxInt64); ok {
		*into = time.Duration(min(n, century.Milliseconds())) * time.Millisecond
	}
}

func (r *Reader) number(key string, least, most int64) (int64, bool) {
	if !r.Has(key) {
		return 0, false
	}
	n, err := strconv.ParseInt(r.Get(key), 10, 64)
	if err != nil || n < least || n > most {
		r.Reject(key, fmt.Sprintf("must be a whole number, %d or more", least))
		return 0, false
	}
	return n, true
}

// Only rejects key, for the given reason, unless it is not set or has one of the allowed values.
func (r *Reader) Only(key, reason string, allowed ...string) {
	for _, value := range allowed {
		if strings.EqualFold(r.Get(key), value) {
			return
		}
	}
	if r.Has(key) {
		r.Reject(key, reason)
	}
}

// Option is one of the words that a property may be set to, with its meaning.
type Option[T any] struct {
	word  string
	value T
}

// Word makes an Option.
func Word[T any](word string, value T) Option[T] { return Option[T]{word: word, value: value} }

// Choice stores the option that the value names, in any letter case.
func Choice[T any](r *Reader, key string, into *T, options ...Option[T]) {
	words := make([]string, len(options))
	for i, option := range options {
		if strings.EqualFold(r.Get(key), option.word) {
			*into = option.value
			return
		}
		words[i] = option.word
	}
	if r.Has(key) {
		r.Reject(key, "must be one of "+strings.Join(words, ", "))
	}
}
