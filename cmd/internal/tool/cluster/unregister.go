package cluster

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// nodeKind is what differs between unregistering a broker and a controller.
type nodeKind struct {
	command, noun, title string
	unregister           func(*admin.Admin, context.Context, int32) error
}

func newUnregisterBroker(env *cli.Env) *cobra.Command {
	return newUnregister(env, nodeKind{"unregister", "broker", "Broker", (*admin.Admin).UnregisterBroker})
}

func newUnregisterController(env *cli.Env) *cobra.Command {
	return newUnregister(env,
		nodeKind{"unregister-controller", "controller", "Controller", (*admin.Admin).UnregisterController})
}

func newUnregister(env *cli.Env, kind nodeKind) *cobra.Command {
	cluster, addFlags := connect.ForClusterTool(env)
	var id int32
	unregister := func(ctx context.Context, a *admin.Admin) (output.Result, error) {
		if err := cluster.Confirm(ctx, fmt.Sprintf("unregister %s %d", kind.noun, id)); err != nil {
			return nil, err
		}
		if err := kind.unregister(a, ctx, id); err != nil {
			return nil, err
		}
		confirmation := fmt.Sprintf("%s %d is no longer registered.", kind.title, id)
		return output.OutcomeOf(nil, env.Done("unregistered"), confirmation), nil
	}
	return cli.Command{
		Use:     kind.command + " --id N",
		Short:   "Forget a " + kind.noun + " that is gone for good",
		Example: "  kgo cluster " + kind.command + " --id 4 --dry-run",
		Flags: func(flags *pflag.FlagSet) {
			flags.Int32Var(&id, "id", 0, "the "+kind.noun+"'s `number`, its node.id")
			cli.OldNames(flags, "id", "i")
			addFlags(flags)
		},
		Rules:           func(rules *cli.Rules) { rules.Required("id") },
		Cluster:         cluster,
		Action:          cli.Action{DryRun: cli.Validate, Destructive: true, Admin: unregister},
		FailureDocument: true,
	}.Build(env)
}
