package perf

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/perf"
	"github.com/kgo-cli/kgo/pkg/produce"
)

const maxSearchRepeats = 100

type searchOptions struct {
	load
	search    perf.Search
	readback  perf.Readback
	goalTexts []string
	precision percentage
}

func newSearch(env *cli.Env) *cobra.Command {
	o := &searchOptions{load: load{session: newSession(env)}, precision: 0.05}
	o.workload.Duration = 10 * time.Second
	o.workload.WarmupTime = 2 * time.Second
	return cli.Command{
		Use:     "search --topic NAME --record-size BYTES --goal 'p99<20ms'",
		Short:   "Find the highest rate that holds a latency goal",
		Example: `  kgo perf search --topic load --record-size 1000 --goal 'p99<20ms' --consumers 1 --save best.json`,
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: o.cluster,
		Action:  o.loading(o.run),
	}.Build(env)
}

func (o *searchOptions) addFlags(flags *pflag.FlagSet) {
	o.addTopicFlag(flags)
	flags.StringArrayVar(&o.goalTexts, "goal", nil,
		"`limit` that a rate must hold, such as 'p99<20ms'; may be repeated")
	flags.Float64Var(&o.search.Least, "min-throughput", 1000, "first `rate` to try, in records a second")
	flags.Float64Var(&o.search.Most, "max-throughput", 0, "highest `rate` to try (default: no limit)")
	flags.IntVar(&o.search.Repeats, "repeats", 3,
		"`number` of runs that settle each of the two rates that the answer lies between")
	flags.Var(&o.precision, "precision", "how near the answer must be")
	flags.IntVar(&o.readback.Consumers, "consumers", 0,
		"read records back with this `number` of consumers, and hold the goal from end to end")
	flags.StringVar(&o.files.saveTo, "save", "", "write the best step and the curve to this `file`")
	o.addRecordFlags(flags)
	o.addTimeFlags(flags)
	o.addShapeFlags(flags)
	o.addProducerClientFlags(flags)
}

func (o *searchOptions) check(rules *cli.Rules) {
	rules.Required("goal", "topic")
	o.checkRecords(rules)
	var err error
	o.goals, err = parseGoals(o.goalTexts)
	rules.Refuse("", err)
	for _, g := range o.goals {
		rules.Check(g.IsTime, "--goal must be a latency; the rate is what is searched for")
	}
	rules.Check(o.search.Least > 0 && (o.search.Most == 0 || o.search.Most >= o.search.Least),
		"--min-throughput must be above 0, and at most --max-throughput")
	rules.Check(o.search.Repeats > 0 && o.search.Repeats <= maxSearchRepeats, "--repeats must be from 1 to 100")
	rules.Check(o.precision > 0, "--precision must be above 0")
	rules.Check(o.readback.Consumers >= 0, "--consumers must be 0 or more")
	o.search.Precision = float64(o.precision)
	o.workload.Rate = o.search.Least
	o.workload.Resolution = max(o.workload.Duration/10, time.Millisecond)
	rules.Refuse("", o.workload.Validate())
}

func (o *searchOptions) run(ctx context.Context) (output.Result, error) {
	defaults := client.Properties{"client.id": "perf-search-client"}
	config, err := o.prepare(ctx, defaults)
	if err == nil && o.readback.Consumers > 0 {
		o.readback.Consumer, err = o.cluster.Consumer(ctx, defaults)
	}
	if err != nil {
		return nil, err
	}

	steps := planOf(o.workload)
	steps.Target += ", in steps from this rate up"
	dryRun, err := o.approve(ctx, steps)
	if dryRun != nil || err != nil {
		return dryRun, err
	}

	o.search.Try = func(rate float64) (*perf.Result, error) { return o.try(ctx, config, rate) }
	o.search.Miss = func(result *perf.Result) string {
		misses, err := missed(o.goals, alone(result))
		return strings.Join(misses, "; ") + output.ErrorText(err)
	}
	curve, best, err := o.search.Run()
	shown := summarizeSearch(curve, o.goals)
	switch {
	case best != nil:
		shown.verdict, err = o.conclude(ctx, best, err)
	case err == nil:
		shown.misses = []string{fmt.Sprintf("even %g records a second does not hold the goal", o.search.Least)}
	}
	return shown, err
}

// try returns no result for a run that says nothing of the rate.
func (o *searchOptions) try(ctx context.Context, config produce.Config, rate float64) (*perf.Result, error) {
	o.workload.Rate = rate
	result, err := runOnce(ctx, config, o.workload, o.readback)
	if ctx.Err() != nil || result == nil || result.Total.Accounts.Acknowledged == 0 {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return result, err
}

// runOnce reads the records back if there are consumers.
func runOnce(ctx context.Context, config produce.Config, w perf.Workload, back perf.Readback) (*perf.Result, error) {
	if back.Consumers > 0 {
		return perf.RunEndToEnd(ctx, config, w, back)
	}
	return perf.RunProducer(ctx, config, w)
}
