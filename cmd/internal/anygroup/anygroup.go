// Package anygroup has what the tools of consumer, share and streams groups do alike, but for that word.
package anygroup

import (
	"errors"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// Kind is the word before "group" in a tool's messages.
type Kind string

// The kinds of groups.
const (
	Consumer Kind = "consumer"
	Share    Kind = "share"
	Streams  Kind = "streams"
)

// Tool is the command of one kind of group.
type Tool struct {
	Kind    Kind
	Env     *cli.Env
	Cluster *connect.Cluster
}

// Refusal is a failure that Java reports without an exception.
type Refusal struct{ Err error }

func (r Refusal) Error() string { return r.Err.Error() }

// Unwrap returns the failure.
func (r Refusal) Unwrap() error { return r.Err }

// JavaError is the line that the Java tool prints for a failure.
func (k Kind) JavaError(err error) string {
	if errors.As(err, new(Refusal)) {
		return "\nError: " + err.Error()
	}
	return "\nError: Executing " + string(k) + " group command failed due to " + output.Thrown(err)
}
