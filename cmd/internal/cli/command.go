package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// Command is a tool's flags, its rules, and the functions from its options to a result. The skeleton does the rest:
//
//  1. It checks the command line by Rules, and by what holds for all commands. A breach is a usage error.
//  2. It lets the action load its input, and connects only if that is good.
//  3. It runs the action, and repeats it while --wait lasts and --assert does not hold.
//  4. It shows the result as --output asks, logs each failure, and sets the exit code.
type Command struct {
	Use, Short, Long, Example string

	// Flags defines the command's own flags. It may be nil, like all that follows.
	Flags func(*pflag.FlagSet)
	// Rules checks the flags. It touches no file and no cluster.
	Rules func(*Rules)
	// TakesArgs allows words that belong to no flag. [Rules.Args] has them.
	TakesArgs bool
	// Cluster brings the flags that say how to reach one.
	Cluster Connection
	// Assert brings --assert.
	Assert *Assert

	// Action is what the command does, unless it has Actions, of which the command line must pick one.
	Action  Action
	Actions []Action

	// JavaError is the line that the Java tool prints on standard output for a failure, beside logging it.
	JavaError func(error) string
	// FailureDocument has --output json print a document for a failure that left no result. The commands of the
	// first release print none, and all later ones set this.
	FailureDocument bool
	// NoOutputFlag is for a command whose output has only one form.
	NoOutputFlag bool
}

// Action is one thing that a command can do. It has either Admin or Run.
//
// Both may return a result beside an error, which is then shown before the error is logged. [Failures] has several
// errors logged one by one. A command that streams shows its results itself, with [output.Printer.Show].
type Action struct {
	// Flag picks the action. It is defined as a switch with that Help, unless Help is empty.
	Flag, Help string
	// ReadOnly is true if the action only reads. Under a Java tool's name it then ignores stray words, as Java does.
	ReadOnly bool
	// DryRun says how the action takes --dry-run, which every action that changes a cluster does.
	DryRun DryRun
	// Destructive brings --yes. Such an action calls its cluster's Confirm once it knows what it will touch.
	Destructive bool

	// Load reads and checks the action's input, before there is a connection.
	Load func(context.Context) error
	// Admin gets a client of the command's Cluster.
	Admin func(context.Context, *admin.Admin) (output.Result, error)
	// Run is for actions that need no cluster, or that produce or consume.
	Run func(context.Context) (output.Result, error)
	// Watch brings --watch, and is then called at each interval in place of Admin. It keeps what it needs of its
	// last sample. Its results are shown as tables or as lines of JSON.
	Watch func(context.Context, *admin.Admin) (output.Result, error)
}

// DryRun is an action's way to show what it would do. With either, --dry-run sets [output.Printer.DryRun], and the
// action gets an Admin that only validates. The skeleton defines the flag unless the command does.
type DryRun int

const (
	// Validate shows the result as a table, since Java's text would say that the change was made.
	Validate DryRun = iota + 1
	// OwnDryRun is for a result whose Java text is true of a dry run too.
	OwnDryRun
)

// Connection is a command's way to a cluster. Package connect has the one implementation.
type Connection interface {
	AddFlags(*pflag.FlagSet)
	// Admin returns the same client each time, until Close.
	Admin(context.Context) (*admin.Admin, error)
	Close()
	// AddCompletions offers values for the flags of AddFlags.
	AddCompletions(*cobra.Command)
}

// ActionsAnnotation is the key under which a built command lists the flags of its Actions, with spaces between.
const ActionsAnnotation = "kgo-actions"

func flagOf(action Action) string { return action.Flag }

// Build returns the command as Cobra runs it. Its PreRunE checks the command line, and does nothing else.
func (c Command) Build(env *Env) *cobra.Command {
	call := &invocation{Command: c, env: env}
	command := &cobra.Command{
		Use: c.Use, Short: c.Short, Long: c.Long, Example: c.Example,
		Annotations: map[string]string{ActionsAnnotation: strings.Join(output.Map(c.Actions, flagOf), " ")},
		Args:        cobra.ArbitraryArgs,
		PreRunE:     func(command *cobra.Command, args []string) error { return call.check(command.Flags(), args) },
		RunE:        func(command *cobra.Command, _ []string) error { return call.run(command.Context(), command.Flags()) },
	}
	call.addFlags(command.Flags())
	if c.Cluster != nil {
		c.Cluster.AddCompletions(command)
	}
	if !env.AsJavaTool {
		addShortNames(command.Flags())
	}
	return command
}

// Group returns a command that only holds others. Without one of them it is a usage error, where Cobra would
// print help and exit with 0.
func Group(name, summary string, commands ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use:   name,
		Short: summary,
		Args:  cobra.ArbitraryArgs,
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) > 0 {
				return unknownCommand(command, args[0])
			}
			command.SetOut(command.ErrOrStderr())
			_ = command.Help()
			return BadUsage
		},
	}
	group.FParseErrWhitelist.UnknownFlags = true // They belong to the command whose name was mistyped.
	group.AddCommand(commands...)
	return group
}
