package cli

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"
)

// Group returns a command that only holds others. Without one of them it is a usage error, where Cobra would
// print help and exit with 0.
func Group(name, summary string) *cobra.Command {
	return &cobra.Command{
		Use:   name,
		Short: summary,
		Args:  cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				return Usage(fmt.Errorf("%s has no command %q", command.CommandPath(), args[0]))
			}
			command.SetOut(command.ErrOrStderr())
			_ = command.Help()
			return BadUsage
		},
	}
}

// NoArgs is cobra.NoArgs as a usage error. It does not quote the word, which may be the rest of a password.
func NoArgs(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return Misuse("the command line has a word that belongs to no flag; put quotes around a value with spaces")
	}
	return nil
}

// Millis converts a flag's milliseconds. Java's Long.MAX_VALUE, which stands for "never", becomes a century.
func Millis(n int64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(n, century.Milliseconds())) * time.Millisecond
}
