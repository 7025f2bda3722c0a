// Package anygroup has what the tools of consumer, share and streams groups do alike, but for that word.
package anygroup

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/client"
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
	// Groups and AllGroups are the values of --group and --all-groups, which each command defines in its own words.
	Groups    []string
	AllGroups bool

	timeoutMillis int64
}

const (
	timeoutKey           = "default.api.timeout.ms"
	defaultTimeoutMillis = 30000
)

// NewTool returns a tool whose cluster has the Java tools' timeout.
func NewTool(kind Kind, env *cli.Env) *Tool {
	defaults := client.Properties{timeoutKey: output.Number(defaultTimeoutMillis)}
	return &Tool{Kind: kind, Env: env, Cluster: &connect.Cluster{Env: env, Defaults: defaults}}
}

// AddTimeoutFlag defines --timeout.
func (t *Tool) AddTimeoutFlag(flags *pflag.FlagSet) {
	flags.Int64Var(&t.timeoutMillis, "timeout", defaultTimeoutMillis, "`milliseconds` that each step may take")
}

// CheckTimeout reads --timeout, which overrides the property only if it is given.
func (t *Tool) CheckTimeout(rules *cli.Rules) {
	rules.Check(t.timeoutMillis > 0, "--timeout must be greater than 0")
	if rules.Has("timeout") {
		t.Cluster.Override(timeoutKey, output.Number(t.timeoutMillis))
	}
}

// SoleGroup is empty unless the command names one group, whose CSV then needs no column for it.
func (t *Tool) SoleGroup() string {
	if len(t.Groups) == 1 && !t.AllGroups {
		return t.Groups[0]
	}
	return ""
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
