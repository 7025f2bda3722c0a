package cli

import (
	"errors"
	"fmt"
	"syscall"
)

// Exit ends a command with that code, and prints nothing more.
type Exit int

// The exit codes other than 0.
const (
	Failed      Exit = 1
	BadUsage    Exit = 2
	CheckFailed Exit = 3
)

func (e Exit) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

type usageError struct{ error }

// Usage marks err, unless it is nil, as a mistake in the command line.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Misuse is [Usage] for a message.
func Misuse(message string) error { return usageError{errors.New(message)} }

// Misusef is [Usage] for a formatted message.
func Misusef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// isFailure is true for an error that is neither an [Exit] nor a usage error.
func isFailure(err error) bool {
	return err != nil && !errors.As(err, new(Exit)) && !errors.As(err, new(usageError))
}

// OutputClosed reports whether a write failed because nobody reads any more.
func OutputClosed(err error) bool { return errors.Is(err, syscall.EPIPE) }

// finish reports how the command at path ended, and returns its exit code.
func (e *Env) finish(path string, err error) Exit {
	// A reader that has seen enough, such as head, is no failure.
	if lost := e.Out.Flush(); lost != nil && !OutputClosed(lost) && err == nil {
		err = fmt.Errorf("writing the output: %w", lost)
	}
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[Exit](err); ok {
		return code
	}
	if _, ok := errors.AsType[usageError](err); ok {
		e.Notice(fmt.Sprintf("ERROR: %v\nSee '%s --help'.", err, path))
		return BadUsage
	}
	e.LogError(err)
	return Failed
}
