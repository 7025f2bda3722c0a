package contexts

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/contextfile"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/client"
)

type addOptions struct {
	options
	cluster    connect.Cluster
	protect    contextfile.Protection
	hasProtect bool
	replace    bool
}

func newAdd(env *cli.Env) *cobra.Command {
	o := &addOptions{
		options: options{env: env},
		cluster: connect.Cluster{Env: env, Controllers: true, NoContext: true},
	}
	command := cli.Command{
		Use:   "add NAME",
		Short: "Save a cluster's address and client properties under a name",
		Long: `Save a cluster's address and client properties under a name.

With --protect, kgo asks the cluster for its id. The protection then holds for that cluster however it is addressed.`,
		Example: `  kgo context add staging --bootstrap-server staging:9092
  kgo context add prod --bootstrap-server kafka:9093 --command-config prod.properties --protect confirm`,
		Flags:           o.addFlags,
		Rules:           o.check,
		TakesArgs:       true,
		Cluster:         &o.cluster,
		Action:          cli.Action{Run: o.add},
		FailureDocument: true,
	}.Build(env)
	levels := cobra.FixedCompletions(contextfile.ProtectionNames(), cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc("protect", levels) // It fails only for an unknown flag.
	return command
}

func (o *addOptions) addFlags(flags *pflag.FlagSet) {
	flags.Var(&o.protect, "protect", "read-only refuses every change, and confirm asks before a destructive one")
	flags.BoolVar(&o.replace, "replace", false, "overwrite a context of that name; it keeps its --protect unless given")
	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
	_ = flags.MarkHidden("zookeeper")
}

func (o *addOptions) check(rules *cli.Rules) {
	o.takeName(rules)
	o.hasProtect = rules.Has("protect")
	rules.Check(!rules.Has("zookeeper"), "a context holds brokers' addresses: give --bootstrap-server, not --zookeeper")
}

func (o *addOptions) add(ctx context.Context) (output.Result, error) {
	given, err := o.cluster.Unresolved()
	if err != nil {
		return nil, err
	}
	added := contextfile.Context{Name: o.name}
	added.Protect, err = o.protection()
	if err != nil {
		return nil, err
	}
	added.Properties, err = contextfile.WithAbsolutePaths(contextfile.ClientProperties(given), ".")
	if err != nil {
		return nil, err
	}
	if added.Protect == contextfile.None {
		err = o.checkOffline(ctx, given)
	} else {
		added.ClusterID, err = askID(ctx, &o.cluster)
	}
	if err != nil {
		return nil, err
	}
	if err := o.store().Save(added); err != nil {
		return nil, err
	}
	return o.saved(added, "added", "Added context "+o.name+"."), nil
}

// protection is the new context's. Replacing one, as after a change of password, does not lift its protection.
func (o *addOptions) protection() (contextfile.Protection, error) {
	switch exists := o.store().Has(o.name); {
	case exists && !o.replace:
		return 0, fmt.Errorf("context %q already exists; give --replace to overwrite it", o.name)
	case !exists || o.hasProtect:
		return o.protect, nil
	}
	old, err := o.store().Load(o.name)
	if err != nil {
		return 0, fmt.Errorf("give --protect, since the old protection is not known: %w", err)
	}
	return old.Protect, nil
}

// checkOffline finds mistakes in the properties without the cluster. A provider's secret need not be there yet.
func (o *addOptions) checkOffline(ctx context.Context, given client.Properties) error {
	if _, err := given.Resolve(o.env.Getenv); err != nil {
		o.env.LogWarning("the context cannot be used as things are: " + err.Error())
		return nil
	}
	_, err := o.cluster.Client(ctx)
	return err
}

func askID(ctx context.Context, cluster *connect.Cluster) (string, error) {
	id, err := cluster.ClusterID(ctx)
	if err == nil && id == "" {
		err = errors.New("it has none")
	}
	if err != nil {
		return "", fmt.Errorf("nothing was saved, since protection needs the cluster's id: %w", err)
	}
	return id, nil
}

// saved is the result of writing a context.
type saved struct {
	output.Outcome
	summary
}

func (o *options) saved(c contextfile.Context, status, sentence string) saved {
	switch c.Protect {
	case contextfile.ReadOnly:
		sentence += fmt.Sprintf(" Cluster %s is read-only.", c.ClusterID)
	case contextfile.Confirm:
		sentence += fmt.Sprintf(" Destructive commands on cluster %s ask first.", c.ClusterID)
	}
	// Nobody should believe that a protection was lifted while another context still gives it.
	others, _ := o.store().List()
	for _, other := range others {
		if other.Err == nil && c.ClusterID != "" && other.ClusterID == c.ClusterID && other.Protect > c.Protect {
			o.env.LogWarning(fmt.Sprintf("context %s protects the same cluster with %s, which holds for %s too",
				other.Name, other.Protect, c.Name))
		}
	}
	current, _ := o.store().Current()
	return saved{Outcome: output.OutcomeOf(nil, status, output.Harmless(sentence)), summary: o.summarize(c, current)}
}
