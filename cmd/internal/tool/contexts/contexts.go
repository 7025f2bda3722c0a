// Package contexts is kgo context, which names clusters and protects them.
package contexts

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

// options are what all of the commands have.
type options struct {
	env *cli.Env
	// name is the command line's first word. It is empty where it may be left out.
	name string
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	return cli.Group("context", "Name clusters, choose among them, and protect them from slips",
		newAdd(env), newUse(env), newList(env), newShow(env), newProtect(env), newRemove(env))
}

func (o *options) store() contextfile.Store { return contextfile.Open(o.env.Getenv) }

// takeName wants the name of a context as the only word.
func (o *options) takeName(rules *cli.Rules) {
	rules.Check(len(rules.Args()) == 1, "give the name of one context")
	if len(rules.Args()) == 1 {
		o.name = rules.Args()[0]
		rules.Refuse("", contextfile.CheckName(o.name))
	}
}

// build is for a command whose first word is an existing context. Its second, if any, is one of next.
func (o *options) build(definition cli.Command, next ...string) *cobra.Command {
	definition.TakesArgs = true
	definition.FailureDocument = true
	command := definition.Build(o.env)
	command.ValidArgsFunction = func(c *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		switch len(args) {
		case 0:
			return connect.CompleteContexts(o.env)(c, args, typed)
		case 1:
			return next, cobra.ShellCompDirectiveNoFileComp
		default:
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
	}
	return command
}

func newUse(env *cli.Env) *cobra.Command {
	o := &options{env: env}
	return o.build(cli.Command{
		Use:   "use NAME|--none",
		Short: "Choose the context of commands that are given no cluster",
		Example: `  kgo context use staging
  kgo context use --none`,
		Flags: func(flags *pflag.FlagSet) { flags.Bool("none", false, "have no current context") },
		Rules: func(rules *cli.Rules) {
			if rules.Has("none") {
				rules.Check(len(rules.Args()) == 0, "--none cannot be used with a name")
				return
			}
			o.takeName(rules)
		},
		Action: cli.Action{Run: o.use},
	})
}

func (o *options) use(context.Context) (output.Result, error) {
	if o.name == "" {
		err := o.store().UseNone()
		return output.OutcomeOf(err, "none", "No context is current."), err
	}
	if _, err := o.store().Load(o.name); err != nil {
		return nil, err
	}
	if err := o.store().Use(o.name); err != nil {
		return nil, err
	}
	if variable := o.overridingVariable(); variable != "" && o.env.Getenv(variable) != o.name {
		o.env.LogWarning(variable + " is set, and the current context is not used while it is")
	}
	return output.OutcomeOf(nil, "current", fmt.Sprintf("Context %s is now current.", o.name)), nil
}

// overridingVariable names one that commands obey in place of the current context.
func (o *options) overridingVariable() string {
	for _, variable := range []string{connect.BootstrapVariable, connect.ConfigVariable, connect.ContextVariable} {
		if o.env.Getenv(variable) != "" {
			return variable
		}
	}
	return ""
}

func newRemove(env *cli.Env) *cobra.Command {
	o := &options{env: env}
	return o.build(cli.Command{
		Use:     "remove NAME",
		Short:   "Remove a context, and with it the protection that it gives",
		Example: `  kgo context remove staging`,
		Rules:   o.takeName,
		Action:  cli.Action{Run: o.remove},
	})
}

func (o *options) remove(context.Context) (output.Result, error) {
	err := o.store().Remove(o.name)
	return output.OutcomeOf(err, "removed", fmt.Sprintf("Removed context %s.", o.name)), err
}
