package contexts

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/cmd/internal/output"
)

type protectOptions struct {
	options
	level contextfile.Protection
}

func newProtect(env *cli.Env) *cobra.Command {
	o := &protectOptions{options: options{env: env}}
	return o.build(cli.Command{
		Use:   "protect NAME read-only|confirm|none",
		Short: "Change a context's protection, and ask its cluster for its id again",
		Example: `  kgo context protect prod read-only
  kgo context protect prod confirm`,
		Rules:  o.check,
		Action: cli.Action{Run: o.protect},
	}, contextfile.ProtectionNames()...)
}

func (o *protectOptions) check(rules *cli.Rules) {
	words := rules.Args()
	rules.Check(len(words) == 2, "give the name of a context, and then read-only, confirm or none")
	if len(words) == 2 {
		o.name = words[0]
		rules.Refuse("", contextfile.CheckName(o.name))
		rules.Refuse("the protection", o.level.Set(words[1]))
	}
}

func (o *protectOptions) protect(ctx context.Context) (output.Result, error) {
	changed, err := o.store().Load(o.name)
	if err != nil {
		return nil, err
	}
	changed.Protect = o.level
	if o.level != contextfile.None {
		cluster := connect.FromContext(o.env, o.name)
		defer cluster.Close()
		changed.ClusterID, err = askID(ctx, cluster)
		if err != nil {
			return nil, err
		}
	}
	if err := o.store().Save(changed); err != nil {
		return nil, err
	}
	return o.saved(changed, "changed", "Context "+o.name+" now has the protection "+o.level.String()+"."), nil
}
