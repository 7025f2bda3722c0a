// Package streamsreset is kgo streams-application-reset, which stands in for kafka-streams-application-reset.
package streamsreset

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/reset"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	env     *cli.Env
	cluster connect.Cluster
	target  reset.Target
	reset   admin.ApplicationReset
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env, cluster: connect.Cluster{Env: env, OldConfigNames: []string{"config-file"}}}
	return cli.Command{
		Use:   "streams-application-reset --application-id ID",
		Short: "Have a stopped Kafka Streams application start afresh (kafka-streams-application-reset)",
		Long: `Have a stopped Kafka Streams application start afresh: move its commits in --input-topics, to the oldest
records unless a flag says otherwise, and delete its repartition and changelog topics.

Its output topics stay, and so does its local state, which KafkaStreams#cleanUp removes.`,
		Example: `  kgo streams-application-reset --application-id wordcount --input-topics lines --dry-run
  kgo streams-application-reset --application-id wordcount --input-topics lines --by-duration PT1H`,
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         &o.cluster,
		Action:          cli.Action{DryRun: cli.OwnDryRun, Destructive: true, Load: o.load, Admin: o.run},
		FailureDocument: true,
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.reset.ID, "application-id", "", "the application's `id`, as in application.id")
	addList(flags, &o.reset.InputTopics, "input-topics", "`names` of topics to read again")
	addList(flags, &o.reset.IntermediateTopics, "intermediate-topics",
		"`names` of topics that it both writes and reads, which are skipped to their end")
	addList(flags, &o.reset.InternalTopics, "internal-topics", "`names` of the only internal topics to delete")
	o.target.AddFlags(flags)
	flags.BoolVar(&o.reset.Force, "force", false, "first remove the members that linger after the application has stopped")
	o.cluster.AddFlags(flags)
	cli.OldNames(flags, "bootstrap-server", "bootstrap-servers")
	cli.Obsolete(flags, "execute")
}

func addList(flags *pflag.FlagSet, list *[]string, name, help string) {
	flags.Func(name, help+", with commas", func(text string) error {
		*list = append(*list, cli.Words(text)...)
		return nil
	})
	cli.Repeatable(flags, name)
}

func (o *options) check(rules *cli.Rules) {
	rules.Check(o.reset.ID != "", "--application-id is required")
	// An unset variable in a script must not stand for all of them.
	rules.Check(!rules.Has("internal-topics") || o.reset.InternalTopics != nil, "--internal-topics needs a name")
	rules.Only("input-topics", reset.Modes()...)
	o.target.Mode = cmp.Or(rules.AtMostOne(reset.Modes()...), "to-earliest")

	isNamed := rules.Has("bootstrap-server", "context", "command-config", "zookeeper")
	for _, variable := range []string{connect.BootstrapVariable, connect.ConfigVariable, connect.ContextVariable} {
		isNamed = isNamed || o.env.Getenv(variable) != ""
	}
	if o.env.AsJavaTool && !isNamed { // Alone among the Java tools, this one has a default.
		rules.Set("bootstrap-server", "localhost:9092")
	}
}

func (o *options) load(context.Context) error {
	if err := o.target.Load(o.env.Now(), o.reset.ID); err != nil {
		return err
	}
	var planned bool
	o.reset.To, planned = o.target.For(o.reset.ID)
	if !planned {
		return fmt.Errorf("--from-file has no offsets for %q", o.reset.ID)
	}
	return nil
}

// run tries the reset out first, so that nothing is changed unless all of it is allowed.
func (o *options) run(ctx context.Context, a *admin.Admin) (output.Result, error) {
	changes, err := a.DryRun().ResetApplication(ctx, o.reset)
	if err == nil {
		err = changes.InternalTopics.Err()
	}
	if errors.Is(err, kafka.NonEmptyGroup) && !o.reset.Force {
		err = fmt.Errorf("%w (see --force)", err)
	}
	if err != nil {
		return nil, err
	}
	if o.env.DryRun {
		return o.resultOf(changes, nil)
	}

	confirmed := o.reset
	confirmed.InternalTopics = output.Map(changes.InternalTopics, func(topic admin.Result) string { return topic.Name })
	if err := o.confirm(ctx, changes); err != nil {
		return nil, err
	}
	return o.resultOf(a.ResetApplication(ctx, confirmed))
}

func (o *options) confirm(ctx context.Context, plan admin.ApplicationChanges) error {
	var items []string
	for _, topic := range plan.InternalTopics {
		items = append(items, "delete the topic "+topic.Name)
	}
	for _, topic := range o.reset.InputTopics {
		items = append(items, fmt.Sprintf("reset its offsets in %s by --%s", topic, o.target.Mode))
	}
	for _, topic := range o.reset.IntermediateTopics {
		items = append(items, "skip to the end of "+topic)
	}
	for _, member := range plan.RemovedMembers {
		items = append(items, "remove the member "+member)
	}
	if items == nil {
		return nil
	}
	return o.cluster.Confirm(ctx, fmt.Sprintf("reset the application %q", o.reset.ID), items...)
}
