package cli

import (
	"context"
	"errors"
	"fmt"
	"syscall"

	"github.com/kgo-cli/kgo/internal/protocol/errcode"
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

// Finish reports how the command at path ended, and returns its exit code.
func (e *Env) Finish(path string, err error) int {
	// A reader that has seen enough, such as head, is no failure.
	if lost := e.Out.Flush(); lost != nil && !OutputClosed(lost) && err == nil {
		err = fmt.Errorf("writing the output: %w", lost)
	}
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[Exit](err); ok {
		return int(code)
	}
	if _, ok := errors.AsType[usageError](err); ok {
		e.Notice(fmt.Sprintf("ERROR: %v\nSee '%s --help'.", err, path))
		return int(BadUsage)
	}
	e.LogError(err)
	return int(Failed)
}

// IsFailure is true for an error that Finish will log, which is neither an [Exit] nor a usage error.
func IsFailure(err error) bool {
	return err != nil && !errors.As(err, new(Exit)) && !errors.As(err, new(usageError))
}

// OutputClosed reports whether a write failed because nobody reads any more.
func OutputClosed(err error) bool { return errors.Is(err, syscall.EPIPE) }

// LogError writes err to standard error as the Java tools log one, without the stack.
func (e *Env) LogError(err error) {
	e.Notice(fmt.Sprintf("[%s] ERROR %s", e.Now().Format("2006-01-02 15:04:05,000"), Thrown(err)))
}

// Thrown is err's text, after the name of the Java exception that scripts know it by.
func Thrown(err error) string {
	if exception := errcode.Exception(err); exception != "" {
		return exception + ": " + err.Error()
	}
	if errors.Is(err, context.Canceled) {
		return "interrupted: " + err.Error()
	}
	return err.Error()
}
