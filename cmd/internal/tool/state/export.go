package state

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/apply"
	"github.com/kgo-cli/kgo/internal/ops/declared"
)

type exportOptions struct {
	env          *cli.Env
	cluster      connect.Cluster
	topics       []string
	acls, quotas string
	schema       bool

	scope apply.Scope
}

// NewExport returns kgo export.
func NewExport(env *cli.Env) *cobra.Command {
	o := &exportOptions{env: env, cluster: connect.Cluster{Env: env}}
	return cli.Command{
		Use:   "export",
		Short: "Print topics, ACLs and quotas as YAML for diff and apply: all, or those that the flags choose",
		Example: `  kgo export > cluster.yaml
  kgo export --topic 'orders.*' --acls 'User:orders-.*' > orders.yaml
  kgo export --schema > kgo.schema.json`,
		Action:          cli.Action{ReadOnly: true, Run: o.export},
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         &o.cluster,
		FailureDocument: true,
	}.Build(env)
}

func (o *exportOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringArrayVar(&o.topics, "topic", nil, "topics that match this `regex`; a plain name means itself")
	flags.StringVar(&o.acls, "acls", "", "ACLs: all, or those whose principals match this `regex`")
	flags.StringVar(&o.quotas, "quotas", "", "quotas: all, or those whose user, client id or address matches this `regex`")
	for _, name := range []string{"acls", "quotas"} {
		cli.OptionalValue(flags, name)
		flags.Lookup(name).NoOptDefVal = ".*"
	}
	flags.BoolVar(&o.schema, "schema", false, "print the format's JSON Schema, for editors")
}

func (o *exportOptions) check(rules *cli.Rules) {
	rules.Excludes("schema", "topic", "acls", "quotas")
	for _, pattern := range o.topics {
		rules.Refuse("--topic", o.scope.Topics.AddTopics(pattern))
	}
	if rules.Has("acls") {
		rules.Refuse("--acls", o.scope.ACLs.Add(o.acls))
	}
	if rules.Has("quotas") {
		rules.Refuse("--quotas", o.scope.Quotas.Add(o.quotas))
	}
}

func (o *exportOptions) export(ctx context.Context) (output.Result, error) {
	if o.schema {
		o.env.Print(declared.Schema())
		return nil, nil
	}
	a, err := o.cluster.Admin(ctx)
	if err != nil {
		return nil, err
	}
	state, err := apply.Export(ctx, a, o.scope)
	if err != nil {
		return nil, err
	}
	for _, missing := range state.PassedOver {
		o.env.LogWarning(missing)
	}
	return exported{declared.DocumentOf(state)}, nil
}

// exported is a file in every format, since a default of --output table must not spoil one.
type exported struct{ declared.Document }

func (e exported) Java(p *output.Printer)  { p.Print(e.YAML()) }
func (e exported) Table(p *output.Printer) { e.Java(p) }
