// Package copier is kgo copy.
package copier

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/transfer"
)

type options struct {
	transfer.Writing
	source connect.Cluster
	follow bool
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{source: connect.Cluster{Env: env}}
	o.Env = env
	return cli.Command{
		Use:   "copy --topic NAME|REGEX --to-context NAME|--to-bootstrap-server HOST:PORT|--to-topic NAME",
		Short: "Copy topics exactly once, with their groups' offsets",
		Long: `Copy topics to another cluster or under another name, exactly once.

Keys, values, headers, timestamps, partitions and order are kept. A missing topic is created like the source's. The
target keeps the job's progress, so the same command goes on after a crash, and later copies only what is new. Several
processes with the same command share the partitions.`,
		Example: `  kgo copy --topic 'orders.*' --to-context dr --groups billing --follow
  kgo copy --topic 'orders.*' --to-context dr --groups billing --verify
  kgo copy --topic orders.dlq --to-topic orders --filter '.headers.error == "timeout"' --job replay-1`,
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         &o.source,
		FailureDocument: true,
		Action:          cli.Action{DryRun: cli.Validate, Destructive: true, Run: o.copy},
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	o.AddFlags(flags)
	flags.BoolVar(&o.follow, "follow", false, "go on with new records, topics and group offsets until interrupted")
	o.source.AddFlags(flags)
	o.source.AddPropertyFlag(flags)
	o.Target = o.source.AddTarget(flags)
}

func (o *options) check(rules *cli.Rules) {
	rules.Required("topic")
	rules.Check(rules.Has("to-context", "to-bootstrap-server", "to-command-config", "to-topic"),
		"name the target with --to-context, --to-bootstrap-server, --to-command-config or --to-topic")
	rules.Excludes("follow", "until-time", "verify")
	o.Check(rules)
}

func (o *options) copy(ctx context.Context) (output.Result, error) {
	defer o.Close()
	if err := o.Attach(ctx, &o.source); err != nil {
		return nil, err
	}
	source, err := o.Open(ctx, &o.source)
	if err != nil {
		return nil, err
	}
	return o.Run(ctx, "copy", source, o.follow)
}
