package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/pkg/admin"
)

// Session is what a command that administers a cluster starts from.
type Session struct {
	*Env
	Cluster Cluster
	Output  Format
	// Admin is set by Connect.
	Admin *admin.Admin

	disconnect func()
}

// Connect makes the admin client, which is closed when the command ends.
func (s *Session) Connect(ctx context.Context) (err error) {
	s.Admin, s.disconnect, err = s.Cluster.Admin(ctx, s.Env, nil)
	return err
}

// Bind adds the common flags to those that command has, and has it call check and then, if the rules hold, run.
func (s *Session) Bind(command *cobra.Command, check func(*Rules), run func(context.Context) error) *cobra.Command {
	s.Cluster.AddFlags(command.Flags())
	s.Output.AddFlag(command.Flags())
	command.Args = NoArgs
	command.RunE = func(command *cobra.Command, _ []string) error {
		rules := NewRules(command.Flags())
		check(rules)
		if err := errors.Join(rules.Err(), s.Output.Resolve(s.Env)); err != nil {
			return err
		}
		err := run(command.Context())
		if s.disconnect != nil {
			s.disconnect()
		}
		return err
	}
	return command
}

// Say prints a line, unless the output is a JSON document.
func (s *Session) Say(line string) {
	if s.Output != JSON {
		s.Println(line)
	}
}
