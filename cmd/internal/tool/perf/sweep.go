package perf

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// shardedPause lets the last records of a run be acknowledged, and a topic be removed and another made.
const shardedPause = 10 * time.Second

type sweepOptions struct {
	session
	flags      *pflag.FlagSet
	shards     shardFlags
	prefix     topicPrefix
	sweep      perf.Sweep
	varyTexts  []string
	goalTexts  []string
	figureName string
	variants   []*variant
}

func newSweep(env *cli.Env) *cobra.Command {
	o := &sweepOptions{session: newSession(env)}
	return cli.Command{
		Use:   "sweep --vary KEY=VALUE,VALUE... --record-size BYTES",
		Short: "Find the best of several settings, from repeated runs of each",
		Long: `Find the best of several settings, from repeated runs of each.

Every combination of the values runs --repeats times, in turns, each time on a new topic that is then removed.
Settings whose difference is within the spread of their runs tie.

A key is a client property, a topic's setting after "topic.", or one of the flags below that describe the load, such
as record-size, partitions, replication-factor, producers or throughput.`,
		Example: `  kgo perf sweep --record-size 1000 --vary acks=1,all --vary compression.type=none,zstd \
    --vary partitions=1,6
  kgo perf sweep --payload-topic orders --throughput 20000 --consumers 1 --vary linger.ms=0,5,20 --goal 'p99<20ms'`,
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         o.cluster,
		Action:          o.loading(o.run),
		FailureDocument: true,
	}.Build(env)
}

func (o *sweepOptions) addFlags(flags *pflag.FlagSet) {
	o.flags = flags
	flags.StringArrayVar(&o.varyTexts, "vary", nil, "`key=values` to try, with commas between them; may be repeated")
	flags.IntVar(&o.sweep.Repeats, "repeats", 5, "`number` of runs of each combination")
	flags.StringVar(&o.figureName, "figure", "",
		"`figure` to rank by, such as records/s or p99.9 (default: p99 at a fixed --throughput, or else mb/s)")
	flags.StringArrayVar(&o.goalTexts, "goal", nil,
		"`limit` that a winner must hold, such as 'p99<20ms'; exit with 3 if none does; may be repeated")
	flags.DurationVar(&o.sweep.Pause, "pause", 0, "`time` between two runs (default: none, or 10s with --start-at)")
	new(variant).addFlags(flags) // Each variant parses these again, with its own values.
	o.prefix.add(flags)
	o.addProducerClientFlags(flags)
	o.shards.add(flags)
	o.addPublishFlags(flags)
	o.files.addSaveFlag(flags)
}

func (o *sweepOptions) check(rules *cli.Rules) {
	s := &o.sweep
	rules.Required("vary")
	rules.Check(s.Repeats > 0, "--repeats must be greater than 0")
	o.prefix.check(rules)
	s.Shard, s.StartAt = o.shards.check(rules)
	if rules.Has("start-at") && !rules.Has("pause") {
		s.Pause = shardedPause
	}
	s.Prefix = o.prefix.forRun(s.StartAt, o.runID)
	var err error
	o.goals, err = parseGoals(o.goalTexts)
	rules.Refuse("", err)
	o.variants, err = variantsOf(o.flags, o.varyTexts)
	rules.Refuse("", err)
	if rules.Err() != nil {
		return
	}
	s.Figure, err = perf.ParseFigure(o.chooseFigure())
	rules.Refuse("--figure", err)
	for _, v := range o.variants {
		s.Variants = append(s.Variants, perf.Variant{Name: v.name, Layout: v.layout, Workload: v.workload})
	}
	rules.Refuse("", s.Validate())
}

// chooseFigure takes a latency where the rate is given, and so tells nothing.
func (o *sweepOptions) chooseFigure() string {
	switch {
	case o.figureName != "":
		return o.figureName
	case slices.ContainsFunc(o.variants, func(v *variant) bool { return v.workload.Rate == 0 }):
		return "mb/s"
	default:
		return "p99"
	}
}

func (o *sweepOptions) run(ctx context.Context) (output.Result, error) {
	var loads []plannedLoad
	for i, v := range o.variants {
		if err := o.prepare(ctx, v, &o.sweep.Variants[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", v.name, err)
		}
		load := planOf(v.workload)
		load.Target = fmt.Sprintf("a new topic with %s, %d time%s", v.name, o.sweep.Repeats, output.Plural(o.sweep.Repeats))
		loads = append(loads, load)
	}
	dryRun, err := o.approve(ctx, loads...)
	if dryRun != nil || err != nil {
		return dryRun, err
	}

	o.sweep.OnRun = func(done, all int, variant string) {
		o.env.Progress(output.Share(done, all), fmt.Sprintf("run %d of %d: %s", done+1, all, output.Harmless(variant)))
	}
	result, err := perf.RunSweep(ctx, o.sweep)
	if result == nil {
		return nil, err
	}
	judged, err := o.conclude(ctx, result, err)
	return present(result, judged), err
}

func (o *sweepOptions) prepare(ctx context.Context, v *variant, into *perf.Variant) (err error) {
	defaults := client.Properties{"client.id": "perf-sweep-client"}
	into.Producer, err = o.producerWith(ctx, defaults, v.properties)
	if err != nil {
		return err
	}
	v.useTransactions(&into.Producer)
	if v.consumers > 0 {
		into.Readback.Consumers = v.consumers
		into.Readback.Consumer, err = o.consumerWith(ctx, defaults, v.properties)
	}
	if err != nil {
		return err
	}
	err = o.loadPayloads(ctx, &v.workloadFlags)
	into.Workload = v.workload
	return err
}
