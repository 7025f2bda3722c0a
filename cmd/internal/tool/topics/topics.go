// Package topics is kgo topics, which stands in for kafka-topics.
package topics

import (
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

type options struct {
	env     *cli.Env
	cluster connect.Cluster

	topic, topicID  string
	allTopics       bool // --topic is not given
	excludeInternal bool
	ifExists        bool
	ifNotExists     bool

	partitions, replicationFactor int32
	replicaAssignment             string
	configs, deleteConfigs        []string
	placing                       placing
	// These are the flags above, once loaded.
	replicas assign.Replicas
	settings admin.ConfigChange

	filter             filter
	sizes              bool
	partitionsPerReply int32
	meters             meters
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env, cluster: connect.Cluster{Env: env}}
	return cli.Command{
		Use:   "topics --create|--list|--describe|--alter|--delete",
		Short: "Create, list, describe, grow and delete topics (kafka-topics)",
		Example: `  kgo topics --create --topic orders --partitions 6 --replication-factor 3 --config retention.ms=7d
  kgo topics --create --topic pinned --replica-assignment 3:1,2:3,1:2
  kgo topics --alter --topic orders --partitions 12 --placement balanced --dry-run
  kgo topics --describe --under-replicated-partitions --output table
  kgo topics --describe --sizes
  kgo topics --delete --topic 'test-.*' --if-exists`,
		Actions: []cli.Action{
			{Flag: "create", Help: "create a topic", DryRun: cli.OwnDryRun, Load: o.load, Admin: o.create},
			{Flag: "list", Help: "print the names of topics", ReadOnly: true, Admin: o.list},
			{
				Flag: "describe", Help: "print partitions, replicas and settings",
				ReadOnly: true, Admin: o.describe, Watch: o.watch,
			},
			{Flag: "alter", Help: "add partitions", DryRun: cli.OwnDryRun, Load: o.load, Admin: o.alter},
			{
				Flag: "delete", Help: "delete topics and their records",
				DryRun: cli.Validate, Destructive: true, Admin: o.delete,
			},
		},
		Flags:     o.addFlags,
		Rules:     o.check,
		Cluster:   &o.cluster,
		JavaError: func(err error) string { return "Error while executing topic command : " + err.Error() },
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", "", "topic `name`; except with --create, a regular expression for whole names")
	flags.StringVar(&o.topicID, "topic-id", "", "describe the topic with this `id`, in place of --topic")
	flags.BoolVar(&o.excludeInternal, "exclude-internal", false, "leave out Kafka's own topics")
	flags.BoolVar(&o.ifExists, "if-exists", false, "succeed if no topic matches")
	flags.BoolVar(&o.ifNotExists, "if-not-exists", false, "succeed if the topic is there already")

	flags.Int32Var(&o.partitions, "partitions", 0, "total `number` of partitions (default: the cluster's)")
	flags.Int32Var(&o.replicationFactor, "replication-factor", 0,
		"`number` of replicas of each partition (default: the cluster's)")
	flags.StringVar(&o.replicaAssignment, "replica-assignment", "",
		"`brokers` of each partition, the leader first, such as 3:1,2:3")
	flags.StringArrayVar(&o.configs, "config", nil, "setting of the new topic as `key=value`; may be repeated")
	o.placing.addFlags(flags)
	cli.Obsolete(flags, "force") // It silenced prompts that Kafka 3 has no more.
	flags.StringArrayVar(&o.deleteConfigs, "delete-config", nil, "")
	flags.Lookup("delete-config").Hidden = true

	o.filter.addFlags(flags)
	flags.BoolVar(&o.sizes, "sizes", false, "describe bytes, records, the last write, readers and skew, the largest first")
	flags.Int32Var(&o.partitionsPerReply, "partition-size-limit-per-response", 2000,
		"`number` of partitions that a broker describes at a time")
}

func (o *options) check(rules *cli.Rules) {
	o.allTopics = !rules.Has("topic")
	o.checkChange(rules)
	o.placing.check(rules)
	o.filter.check(rules)
	rules.Only("describe", "topic-id", "sizes")
	rules.Excludes("sizes", "watch")
	rules.Needs("if-exists", "alter", "delete", "describe")
	rules.Needs("if-exists", "topic", "topic-id")
	rules.Needs("if-not-exists", "create")
	rules.Needs("exclude-internal", "list", "describe")
	rules.Check(o.partitionsPerReply > 0, "--partition-size-limit-per-response must be greater than 0")
}

func (o *options) checkChange(rules *cli.Rules) {
	for _, change := range []string{"create", "alter", "delete"} {
		rules.Needs(change, "topic")
	}
	altersSettings := rules.Has("delete-config") || rules.Has("alter") && rules.Has("config")
	rules.Check(!altersSettings || o.cluster.ByZooKeeper(),
		"topics cannot change the settings of an existing topic; kgo configs does that")
	rules.Check(!rules.Has("alter") || rules.Has("partitions") || altersSettings, "--alter needs --partitions")
	rules.Needs("config", "create", "alter")
	rules.Needs("delete-config", "alter")
	rules.Needs("partitions", "create", "alter")
	rules.Needs("replication-factor", "create")
	rules.Needs("replica-assignment", "create", "alter")
	if rules.Has("create") && o.replicaAssignment != "" {
		rules.Excludes("replica-assignment", "partitions", "replication-factor")
	}
	rules.Check(!rules.Has("partitions") || o.partitions > 0, "--partitions must be greater than 0")
	rules.Check(!rules.Has("replication-factor") || o.replicationFactor > 0 && o.replicationFactor <= math.MaxInt16,
		"--replication-factor must be between 1 and 32767")
}
