// Package restore is kgo restore.
package restore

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
	dir string
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{}
	o.Env = env
	o.Target = &connect.Cluster{Env: env}
	return cli.Command{
		Use:   "restore --dir FOLDER",
		Short: "Write a backup's topics to a cluster, exactly once",
		Long: `Write the topics of a backup to a cluster, exactly once.

The files are checked before anything is written. A restore is a job like those of kgo copy: the same command goes on
after a crash, and later adds only what the backup has gained.`,
		Example: `  kgo restore --dir ./orders-backup --groups billing
  kgo restore --dir ./orders-backup --topic orders --to-topic orders-restored --until-time 2026-01-31T12:00:00`,
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&o.dir, "dir", "", "`folder` of the backup")
			o.AddFlags(flags)
			o.Target.AddFlags(flags)
			o.Target.AddPropertyFlag(flags)
		},
		Rules: func(rules *cli.Rules) {
			rules.Required("dir")
			o.Check(rules)
		},
		Cluster:         o.Target,
		FailureDocument: true,
		Action:          cli.Action{DryRun: cli.Validate, Destructive: true, Run: o.restore},
	}.Build(env)
}

// restore checks the backup before it connects.
func (o *options) restore(ctx context.Context) (output.Result, error) {
	defer o.Close()
	if err := o.Attach(ctx, o.Target); err != nil {
		return nil, err
	}
	stored, err := o.OpenBackup(o.dir)
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	if err := stored.Check(ctx, o.Selection(), o.ShowChecking); err != nil {
		return nil, err
	}
	o.Env.EndProgress()
	return o.Run(ctx, "restore", stored, false)
}
