package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kgo-cli/kgo/pkg/admin"
)

// Failures gathers the errors of a command with several targets. Each is logged on a line of its own.
type Failures []error

// Add keeps err, unless it is nil.
func (f *Failures) Add(err error) {
	if err != nil {
		*f = append(*f, err)
	}
}

// AddFor keeps err, unless it is nil, as a failure of subject.
func (f *Failures) AddFor(subject string, err error) {
	if err != nil {
		f.Add(fmt.Errorf("%s: %w", subject, err))
	}
}

// AddPartitions keeps the error of each partition that has one.
func (f *Failures) AddPartitions(results []admin.PartitionResult) {
	for _, result := range results {
		f.AddFor(result.TopicPartition.String(), result.Err)
	}
}

// Err is nil if nothing failed.
func (f Failures) Err() error {
	failed := slices.DeleteFunc(slices.Clone(f), func(err error) bool { return err == nil })
	if len(failed) == 0 {
		return nil
	}
	return severalErrors(failed)
}

type severalErrors []error

func (e severalErrors) Error() string   { return errors.Join(e...).Error() }
func (e severalErrors) Unwrap() []error { return e }

// flatten undoes [Failures], but not errors.Join, whose parts belong to one message.
func flatten(err error) (failures []error) {
	several, ok := err.(severalErrors) //nolint:errorlint // A wrapped list has a subject that its parts would lose.
	if !ok {
		return []error{err}
	}
	for _, part := range several {
		failures = append(failures, flatten(part)...)
	}
	return failures
}

type shownError struct{ error }

func (e shownError) Unwrap() error { return e.error }

// Shown marks failures that the result's Java text already has, so that [Command.JavaError] adds no line for them.
func Shown(err error) error {
	if err == nil {
		return nil
	}
	var shown severalErrors
	for _, failure := range flatten(err) {
		shown = append(shown, shownError{failure})
	}
	return shown
}
