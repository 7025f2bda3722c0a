// Package reassign is kgo reassign, which stands in for kafka-reassign-partitions.
package reassign

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
)

type options struct {
	cli.Session
	action string

	topicsFile, topicPattern, brokerList, clusterFile, balance string
	allTopics, ignoreRacks                                     bool
	factor                                                     int
	seed                                                       uint64

	planFile                                    string
	throttles                                   rollout.Throttles
	timeoutMillis                               int64
	batchSize                                   int
	additional, keepFactor, keepThrottles, wait bool
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{Session: cli.Session{Env: env}}
	command := &cobra.Command{
		Use:   "reassign --generate|--execute|--verify|--cancel|--list",
		Short: "Plan and make moves of replicas, as few as possible (kafka-reassign-partitions)",
		Example: `  kgo reassign --generate --all-topics --broker-list 1,2,4 --output table
  kgo reassign --generate --all-topics --broker-list 1,2,4 --output json > plan.json
  kgo reassign --execute --reassignment-json-file plan.json --throttle 50000000 --wait --batch-size 20`,
	}
	o.addFlags(command.Flags())
	return o.Bind(command, o.check, o.run)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.Bool("generate", false, "print a plan")
	flags.Bool("execute", false, "start the moves of a plan")
	flags.Bool("verify", false, "say how far a plan has come, and clear throttles once nothing moves")
	flags.Bool("cancel", false, "stop the moves of a plan")
	flags.Bool("list", false, "print the moves under way")

	flags.StringVar(&o.topicsFile, "topics-to-move-json-file", "", "plan for the topics in this JSON `file`")
	flags.StringVar(&o.topicPattern, "topic", "", "plan for the topics that match this `regex`; a plain name means itself")
	flags.BoolVar(&o.allTopics, "all-topics", false, "plan for all topics, Kafka's own too")
	flags.StringVar(&o.brokerList, "broker-list", "", "`ids` of the brokers to use (default: all); with --cluster-file, id:rack adds one")
	flags.IntVar(&o.factor, "replication-factor", 0, "give every partition this `number` of replicas")
	flags.StringVar(&o.balance, "balance", "count", "`what` to even out: count or bytes")
	flags.BoolVar(&o.ignoreRacks, "disable-rack-aware", false, "pay no heed to racks")
	flags.StringVar(&o.clusterFile, "cluster-file", "", "plan offline, from this `file` of kgo cluster --output json")
	flags.Uint64Var(&o.seed, "seed", 0, "`number` that picks among equally good plans")

	flags.StringVar(&o.planFile, "reassignment-json-file", "", "`file` with the plan")
	flags.Int64Var(&o.throttles.InterBroker, "throttle", -1, "limit copying between brokers to this many `bytes` a second")
	flags.Int64Var(&o.throttles.LogDir, "replica-alter-log-dirs-throttle", -1, "limit copying between log directories to this many `bytes` a second")
	flags.BoolVar(&o.additional, "additional", false, "execute although other moves are under way")
	flags.BoolVar(&o.keepFactor, "disallow-replication-factor-change", false, "refuse a plan that changes a partition's number of replicas")
	flags.Int64Var(&o.timeoutMillis, "timeout", 10000, "`milliseconds` to wait for moves between log directories to begin")
	flags.BoolVar(&o.wait, "wait", false, "see the plan through, clear its throttles and elect preferred leaders")
	flags.IntVar(&o.batchSize, "batch-size", 0, "with --wait, move at most this `number` of partitions at a time")
	flags.BoolVar(&o.keepThrottles, "preserve-throttles", false, "leave throttles as they are")
	cli.NoController(flags)
}

func (o *options) check(rules *cli.Rules) {
	if o.action = rules.ExactlyOne("generate", "execute", "verify", "cancel", "list"); o.action == "generate" {
		rules.ExactlyOne("topics-to-move-json-file", "topic", "all-topics")
	}
	for _, flag := range []string{"topics-to-move-json-file", "topic", "all-topics", "broker-list", "replication-factor", "balance", "disable-rack-aware", "cluster-file", "seed"} {
		rules.Needs(flag, "generate")
	}
	for _, flag := range []string{"throttle", "replica-alter-log-dirs-throttle", "additional", "disallow-replication-factor-change", "wait"} {
		rules.Needs(flag, "execute")
	}
	for _, flag := range []string{"execute", "verify", "cancel"} {
		rules.Needs(flag, "reassignment-json-file")
	}
	rules.Needs("reassignment-json-file", "execute", "verify", "cancel")
	rules.Needs("timeout", "execute", "cancel")
	rules.Needs("batch-size", "wait")
	rules.Needs("preserve-throttles", "verify", "cancel", "wait")
	rules.Excludes("cluster-file", "bootstrap-server")
	o.balance = strings.ToLower(o.balance)
	rules.Check(o.balance == "count" || o.balance == "bytes", "--balance must be count or bytes")
	rules.Check(o.factor > 0 || !rules.Has("replication-factor"), "--replication-factor must be greater than 0")
	rules.Check(o.batchSize > 0 || !rules.Has("batch-size"), "--batch-size must be greater than 0")
	rules.Check(o.timeoutMillis > 0, "--timeout must be greater than 0")
}

func (o *options) run(ctx context.Context) error {
	switch o.action {
	case "generate":
		return o.fail(o.generate(ctx))
	case "list":
		return o.fail(o.list(ctx))
	}
	plan, err := cli.ReadJSON(o.planFile, planDocument.plan)
	if err = cmp.Or(err, o.Connect(ctx)); err != nil {
		return o.fail(err)
	}
	status, err := rollout.Look(ctx, o.Admin, plan)
	if err != nil {
		return o.fail(err)
	}
	if o.action == "execute" || len(plan.Dirs) > 0 {
		if status.Disks, err = snapshot.ReadDisks(ctx, o.Admin, status.Brokers); err != nil && len(plan.Dirs) > 0 {
			return o.fail(err)
		}
	}
	return o.fail(map[string]func(context.Context, *rollout.Status) error{"execute": o.execute, "verify": o.verify, "cancel": o.cancel}[o.action](ctx, status))
}

// fail also prints a failure on standard output, where Java has it.
func (o *options) fail(err error) error {
	if cli.IsFailure(err) && o.Output == cli.Java {
		o.Println("Error: " + err.Error())
	}
	return err
}

type listDocument struct {
	Partitions []moveEntry `json:"partitions"`
}

type moveEntry struct {
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	Replicas  []int32 `json:"replicas"`
	Adding    []int32 `json:"adding"`
	Removing  []int32 `json:"removing"`
}

func (o *options) list(ctx context.Context) error {
	if err := o.Connect(ctx); err != nil {
		return err
	}
	moving, err := o.Admin.ListReassignments(ctx)
	if err != nil {
		return err
	}
	document, lines := listDocument{[]moveEntry{}}, []string{"Current partition reassignments:"}
	var rows [][]string
	for _, m := range moving {
		document.Partitions = append(document.Partitions, moveEntry{m.Topic, m.Partition, m.Replicas, cli.List(m.Adding), cli.List(m.Removing)})
		rows = append(rows, []string{m.Topic, cli.Number(m.Partition), cli.Numbers(m.Replicas), cli.Numbers(m.Adding), cli.Numbers(m.Removing)})
		line := fmt.Sprintf("%v: replicas: %s. adding: %s. removing: %s.", m.TopicPartition, cli.Numbers(m.Replicas), cli.Numbers(m.Adding), cli.Numbers(m.Removing))
		lines = append(lines, strings.NewReplacer(" adding: .", "", " removing: .", "").Replace(line))
	}
	switch {
	case o.Output == cli.JSON:
		cli.PrintJSON(o.Env, document)
	case len(moving) == 0:
		o.Println("No partition reassignments found.")
	case o.Output == cli.Table:
		o.PrintTable([]string{"Topic", "Partition", "Replicas", "Adding", "Removing"}, rows)
	default:
		o.Println(strings.Join(lines, "\n"))
	}
	return nil
}
