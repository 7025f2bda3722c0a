// Package reassign is kgo reassign, which stands in for kafka-reassign-partitions.
package reassign

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	env     *cli.Env
	cluster connect.Cluster
	generateOptions

	planFile                                    string
	throttles                                   rollout.Throttles
	timeoutMillis                               int64
	batchSize                                   int
	additional, keepFactor, keepThrottles, wait bool

	plan rollout.Plan
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{env: env, cluster: connect.Cluster{Env: env, Controllers: true}}
	return cli.Command{
		Use:   "reassign --generate|--execute|--verify|--cancel|--list",
		Short: "Plan and make moves of replicas, as few as possible (kafka-reassign-partitions)",
		Example: `  kgo reassign --generate --all-topics --broker-list 1,2,4 --output table
  kgo reassign --generate --all-topics --broker-list 1,2,4 -o json > plan.json
  kgo reassign --execute --reassignment-json-file plan.json --dry-run
  kgo reassign --execute --reassignment-json-file plan.json \
    --throttle 50MB --wait --batch-size 20`,
		Actions: []cli.Action{
			{Flag: "generate", Help: "print a plan", ReadOnly: true, Load: o.loadTopics, Run: o.generate},
			{Flag: "execute", Help: "start the moves of a plan", DryRun: cli.Validate, Load: o.loadPlan, Admin: o.execute},
			{
				Flag: "verify", Help: "say how far a plan has come, and clear throttles once nothing moves",
				DryRun: cli.Validate, Load: o.loadPlan, Admin: o.verify,
			},
			{Flag: "cancel", Help: "stop the moves of a plan", DryRun: cli.Validate, Load: o.loadPlan, Admin: o.cancel},
			{Flag: "list", Help: "print the moves under way", ReadOnly: true, Admin: list},
		},
		Flags:     o.addFlags,
		Rules:     o.check,
		Cluster:   &o.cluster,
		JavaError: func(err error) string { return "Error: " + err.Error() },
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	o.generateOptions.addFlags(flags)
	flags.StringVar(&o.planFile, "reassignment-json-file", "", "`file` with the plan")
	flags.Int64Var(&o.throttles.InterBroker, "throttle", -1, "limit copying between brokers to this many `bytes` a second")
	flags.Int64Var(&o.throttles.LogDir, "replica-alter-log-dirs-throttle", -1,
		"limit copying between log directories to this many `bytes` a second")
	flags.BoolVar(&o.additional, "additional", false, "execute although other moves are under way")
	flags.BoolVar(&o.keepFactor, "disallow-replication-factor-change", false,
		"refuse a plan that changes a partition's number of replicas")
	flags.Int64Var(&o.timeoutMillis, "timeout", 10000, "`milliseconds` to wait for moves between log directories to begin")
	flags.BoolVar(&o.wait, "wait", false, "see the plan through, clear its throttles and elect preferred leaders")
	flags.IntVar(&o.batchSize, "batch-size", 0, "with --wait, move at most this `number` of partitions at a time")
	flags.BoolVar(&o.keepThrottles, "preserve-throttles", false, "leave throttles as they are")
}

func (o *options) check(rules *cli.Rules) {
	o.generateOptions.check(rules)
	rules.Only("execute",
		"throttle", "replica-alter-log-dirs-throttle", "additional", "disallow-replication-factor-change", "wait")
	for _, action := range []string{"execute", "verify", "cancel"} {
		rules.Needs(action, "reassignment-json-file")
	}
	rules.Needs("reassignment-json-file", "execute", "verify", "cancel")
	rules.Needs("bootstrap-controller", "list", "cancel")
	rules.Needs("timeout", "execute", "cancel")
	rules.Needs("batch-size", "wait")
	rules.Needs("preserve-throttles", "verify", "cancel", "wait")
	rules.Check(o.batchSize > 0 || !rules.Has("batch-size"), "--batch-size must be greater than 0")
	rules.Check(o.timeoutMillis > 0, "--timeout must be greater than 0")
}

func (o *options) loadPlan(context.Context) (err error) {
	o.plan, err = rollout.ReadPlan(o.planFile)
	return err
}

// status reads the disks only if the plan names log directories, or withDisks asks for what can be had of them.
func (o *options) status(ctx context.Context, a *admin.Admin, withDisks bool) (*rollout.Status, error) {
	if o.cluster.ByController() {
		return rollout.StatusFromControllers(ctx, a, o.plan)
	}
	status, err := rollout.ReadStatus(ctx, a, o.plan)
	if err != nil || !withDisks && len(o.plan.Dirs) == 0 {
		return status, err
	}
	return status, status.ReadDisks(ctx, a)
}

// warnOfRacks is silent under the Java tool's name, whose output scripts parse whole.
func (o *options) warnOfRacks(losses []rollout.RackLoss) {
	if len(losses) == 0 || o.env.AsJavaTool && o.env.Format == output.FormatJava {
		return
	}
	const named = 5
	examples := output.Join(losses[:min(len(losses), named)], ", ")
	if len(losses) > named {
		examples += fmt.Sprintf(" and %d more", len(losses)-named)
	}
	o.env.LogWarning(fmt.Sprintf("the plan leaves %d partition%s in fewer racks than before: %s",
		len(losses), output.Plural(len(losses)), examples))
}
