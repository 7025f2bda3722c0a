// Package topics is kgo topics, which stands in for kafka-topics.
package topics

import (
	"context"
	"errors"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	env     *cli.Env
	cluster cli.Cluster
	output  cli.Format
	admin   *admin.Admin

	topic, topicID  string
	allTopics       bool // --topic is not given
	excludeInternal bool
	ifExists        bool
	ifNotExists     bool

	partitions, replicationFactor int32
	replicaAssignment             string
	configs, deleteConfigs        []string
	placer                        placer

	filter             filter
	partitionsPerReply int32
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env}
	command := &cobra.Command{
		Use:   "topics --create|--list|--describe|--alter|--delete",
		Short: "Create, list, describe, grow and delete topics (kafka-topics)",
		Example: `  kgo topics --create --topic orders --partitions 6 --replication-factor 3 --config retention.ms=86400000
  kgo topics --create --topic pinned --replica-assignment 3:1,2:3,1:2
  kgo topics --alter --topic orders --partitions 12 --placement balanced --dry-run
  kgo topics --describe --under-replicated-partitions --output table
  kgo topics --delete --topic 'test-.*' --if-exists`,
		Args: cli.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context(), command.Flags()) },
	}
	o.addFlags(command.Flags())
	return command
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.Bool("create", false, "create a topic")
	flags.Bool("list", false, "print the names of topics")
	flags.Bool("describe", false, "print partitions, replicas and settings")
	flags.Bool("alter", false, "add partitions")
	flags.Bool("delete", false, "delete topics and their records")

	flags.StringVar(&o.topic, "topic", "", "topic `name`; except with --create, a regular expression for whole names")
	flags.StringVar(&o.topicID, "topic-id", "", "describe the topic with this `id`, in place of --topic")
	flags.BoolVar(&o.excludeInternal, "exclude-internal", false, "leave out Kafka's own topics")
	flags.BoolVar(&o.ifExists, "if-exists", false, "succeed if no topic matches")
	flags.BoolVar(&o.ifNotExists, "if-not-exists", false, "succeed if the topic is there already")

	flags.Int32Var(&o.partitions, "partitions", 0, "total `number` of partitions (default: the cluster's)")
	flags.Int32Var(&o.replicationFactor, "replication-factor", 0, "`number` of replicas of each partition (default: the cluster's)")
	flags.StringVar(&o.replicaAssignment, "replica-assignment", "", "`brokers` of each partition, the leader first, such as 3:1,2:3")
	flags.StringArrayVar(&o.configs, "config", nil, "setting of the new topic as `key=value`; may be repeated")
	o.placer.addFlags(flags)
	cli.Obsolete(flags, "force") // It silenced prompts, of which there are none.
	flags.StringArrayVar(&o.deleteConfigs, "delete-config", nil, "")
	flags.Lookup("delete-config").Hidden = true

	flags.BoolVar(&o.filter.underReplicated, "under-replicated-partitions", false, "only partitions with a replica out of sync")
	flags.BoolVar(&o.filter.unavailable, "unavailable-partitions", false, "only partitions without a leader")
	flags.BoolVar(&o.filter.underMinISR, "under-min-isr-partitions", false, "only partitions with fewer replicas in sync than min.insync.replicas")
	flags.BoolVar(&o.filter.atMinISR, "at-min-isr-partitions", false, "only partitions with exactly min.insync.replicas in sync")
	flags.BoolVar(&o.filter.overridden, "topics-with-overrides", false, "only topics with a setting that is not the default, without their partitions")
	flags.Int32Var(&o.partitionsPerReply, "partition-size-limit-per-response", 2000, "`number` of partitions that a broker describes at a time")

	o.cluster.AddFlags(flags)
	o.output.AddFlag(flags)
}

func (o *options) check(rules *cli.Rules) (action string) {
	action = rules.ExactlyOne("create", "list", "describe", "alter", "delete")
	for _, change := range []string{"create", "alter", "delete"} {
		rules.Needs(change, "topic")
	}
	altersSettings := rules.Has("delete-config") || rules.Has("alter") && rules.Has("config")
	rules.Check(!altersSettings || o.cluster.ByZooKeeper(), "topics cannot change the settings of an existing topic; kgo configs does that")
	rules.Check(!rules.Has("alter") || rules.Has("partitions") || altersSettings, "--alter needs --partitions")
	rules.Needs("config", "create", "alter")
	rules.Needs("delete-config", "alter")
	rules.Check(!altersSettings || !o.placer.dryRun, "--dry-run cannot be used with a change of settings")
	rules.Needs("partitions", "create", "alter")
	rules.Needs("replication-factor", "create")
	rules.Needs("replica-assignment", "create", "alter")
	if action == "create" && o.replicaAssignment != "" {
		rules.Excludes("replica-assignment", "partitions", "replication-factor")
	}
	for _, filter := range []string{"under-replicated-partitions", "unavailable-partitions", "under-min-isr-partitions", "at-min-isr-partitions"} {
		rules.Needs(filter, "describe")
		rules.Excludes(filter, "topics-with-overrides")
	}
	o.placer.check(rules)
	rules.Needs("topics-with-overrides", "describe")
	rules.Needs("topic-id", "describe")
	rules.Needs("if-exists", "alter", "delete", "describe")
	rules.Needs("if-exists", "topic", "topic-id")
	rules.Needs("if-not-exists", "create")
	rules.Needs("exclude-internal", "list", "describe")

	rules.Check(!rules.Has("partitions") || o.partitions > 0, "--partitions must be greater than 0")
	rules.Check(!rules.Has("replication-factor") || o.replicationFactor > 0 && o.replicationFactor <= math.MaxInt16,
		"--replication-factor must be between 1 and 32767")
	rules.Check(o.partitionsPerReply > 0, "--partition-size-limit-per-response must be greater than 0")
	return action
}

func (o *options) run(ctx context.Context, flags *pflag.FlagSet) (err error) {
	rules := cli.NewRules(flags)
	action := o.check(rules)
	o.allTopics = !rules.Has("topic")
	if err := errors.Join(rules.Err(), o.output.Resolve(o.env)); err != nil {
		return err
	}
	var disconnect func()
	if o.admin, disconnect, err = o.cluster.Admin(ctx, o.env, nil); err != nil {
		return err
	}
	defer disconnect()

	switch action {
	case "create":
		return o.create(ctx)
	case "list":
		return o.list(ctx)
	case "describe":
		return o.describe(ctx)
	case "alter":
		return o.alter(ctx)
	default:
		return o.delete(ctx)
	}
}

// fail reports err on both streams, as Java does.
func (o *options) fail(err error) error {
	if o.output == cli.Java {
		o.env.Println("Error while executing topic command : " + err.Error())
	}
	o.env.LogError(err)
	return cli.Failed
}
