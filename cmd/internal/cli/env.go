// Package cli is the one skeleton of all commands: the Java tools' flag grammar, rules, checks and exit codes.
package cli

import (
	"io"
	"log/slog"

	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// Env is a command's surroundings.
type Env struct {
	output.Printer
	Stdin  io.Reader
	Getenv func(string) string
	// Interactive is true if both Stdin and Stdout are a terminal.
	Interactive bool
	// AsJavaTool is true if kgo was called by the name of one of Kafka's tools.
	AsJavaTool bool
	// Debug writes to Stderr, and is nil without --debug.
	Debug *slog.Logger

	// line is the command line in pflag's grammar.
	line []string
	// yes is the value of --yes.
	yes bool
}
