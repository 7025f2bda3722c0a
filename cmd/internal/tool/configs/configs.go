// Package configs is kgo configs, which stands in for kafka-configs.
package configs

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	env     *cli.Env
	cluster connect.Cluster
	entities
	all          bool
	add, addFile string
	remove       []string

	change admin.ConfigChange
	// The change of a client, user or IP address is read into one of these.
	limits    map[string]float64
	passwords []admin.Password
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env, cluster: connect.Cluster{Env: env, Controllers: true}}
	return cli.Command{
		Use:   "configs --describe|--alter",
		Short: "Show and change settings, quotas and SCRAM users (kafka-configs)",
		Example: `  kgo configs --describe --topic orders --all
  kgo configs --alter --topic orders --add-config 'retention.ms=7d,cleanup.policy=[compact,delete]'
  kgo configs --alter --entity-type users --entity-default --add-config producer_byte_rate=1MiB
  kgo configs --alter --user billing --add-config-file scram.properties`,
		Actions: []cli.Action{
			{Flag: "describe", Help: "print what is set", ReadOnly: true, Admin: o.describe},
			{
				Flag: "alter", Help: "set or delete settings, and leave the others",
				DryRun: cli.Validate, Destructive: true, Load: o.loadChange, Admin: o.alter,
			},
		},
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: &o.cluster,
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.all, "all", false, "describe inherited settings too")
	flags.StringVar(&o.add, "add-config", "",
		"`settings` as key=value, with commas; put [brackets] around a value that has commas")
	flags.StringVar(&o.addFile, "add-config-file", "", "properties `file` of settings")
	flags.StringSliceVar(&o.remove, "delete-config", nil, "`keys` to delete, with commas")
	o.entities.addFlags(flags)
	cli.Obsolete(flags, "force") // It silenced prompts, of which there are none.
}

func (o *options) check(rules *cli.Rules) {
	rules.Needs("alter", "add-config", "add-config-file", "delete-config")
	rules.AtMostOne("add-config", "add-config-file")
	rules.Excludes("describe", "add-config", "add-config-file", "delete-config")
	rules.Needs("all", "describe")
	o.entities.check(rules)
}

func (o *options) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	if o.kind().resource == 0 {
		return o.describeQuotas(ctx, a)
	}
	return o.describeResources(ctx, a)
}
