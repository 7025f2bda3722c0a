package perf

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type searchOptions struct {
	load
	search    perf.Search
	readback  perf.Readback
	precision percentage
}

type searchDocument struct {
	Version int         `json:"version"`
	Best    *float64    `json:"highest_records_per_second"`
	Curve   []perf.Step `json:"curve"`
}

func newSearch(env *cli.Env) *cobra.Command {
	o := &searchOptions{load: load{session: session{env: env}}, precision: 0.05}
	command := &cobra.Command{
		Use:     "search --topic NAME --record-size BYTES --goal 'p99<20ms'",
		Short:   "Find the highest rate that holds a latency goal",
		Example: `  kgo perf search --topic load --record-size 1000 --goal 'p99<20ms' --consumers 1 --save best.json`,
		Args:    cli.NoArgs,
	}
	flags := command.Flags()
	flags.StringArrayVar(&o.assertTexts, "goal", nil, "`limit` that a rate must hold, such as 'p99<20ms'; may be repeated")
	flags.Float64Var(&o.search.Least, "min-throughput", 1000, "first `rate` to try, in records a second")
	flags.Float64Var(&o.search.Most, "max-throughput", 0, "highest `rate` to try (default: no limit)")
	flags.Var(&o.precision, "precision", "how near the answer must be")
	flags.IntVar(&o.readback.Consumers, "consumers", 0, "read records back with this `number` of consumers, and hold the goal from end to end")
	flags.StringVar(&o.saveTo, "save", "", "write the best step and the curve to this `file`")
	o.addRecordFlags(flags)
	o.addShapeFlags(flags, 10*time.Second, 2*time.Second)
	return o.bind(command, o.check, o.run)
}

func (o *searchOptions) check(rules *cli.Rules, _ []string) {
	rules.Required("goal")
	o.checkRecords(rules)
	rules.Check(o.search.Least > 0 && (o.search.Most == 0 || o.search.Most >= o.search.Least), "--min-throughput must be above 0, and at most --max-throughput")
	rules.Check(o.precision > 0 && o.readback.Consumers >= 0, "--precision must be above 0, and --consumers 0 or more")
	o.workload.Rate, o.workload.Resolution = o.search.Least, max(o.workload.Duration/10, time.Millisecond)
	rules.Refuse("", o.workload.Validate())
}

func (o *searchOptions) run(ctx context.Context, _ []string) error {
	for _, g := range o.goals {
		if !g.IsTime {
			return cli.Misuse("--goal must be a latency; the rate is what is searched for")
		}
	}
	defaults := client.Properties{"client.id": "perf-search-client"}
	config, err := o.prepare(ctx, defaults)
	if err == nil && o.readback.Consumers > 0 {
		o.readback.Consumer, err = o.cluster.Consumer(ctx, o.env, defaults)
	}
	if err != nil {
		return err
	}

	o.search.Precision = float64(o.precision)
	o.search.Try = func(rate float64) (result *perf.Result, err error) {
		if o.workload.Rate = rate; o.readback.Consumers > 0 {
			result, err = perf.RunEndToEnd(ctx, config, o.workload, o.readback)
		} else {
			result, err = perf.RunProducer(ctx, config, o.workload)
		}
		if ctx.Err() != nil || result == nil || result.Total.Accounts.Acknowledged == 0 { // That says nothing of the rate.
			return nil, cmp.Or(ctx.Err(), err)
		}
		return result, err
	}
	o.search.Miss = func(result *perf.Result) string {
		misses, err := missed(o.goals, result)
		return strings.Join(misses, "; ") + cli.ErrorText(err)
	}
	curve, best, err := o.search.Run()
	o.env.EndProgress()
	if o.print(curve); best == nil {
		return cmp.Or(err, o.env.Missed([]string{fmt.Sprintf("even %g records a second does not hold the goal", o.search.Least)}))
	}
	return o.conclude(ctx, best, err)
}

func curveTable(curve []perf.Step) table {
	t := table{Header: []string{"Target, records/s", "Achieved", "p50, ms", "p99, ms", "Max, ms", "Outcome"}}
	for _, step := range curve {
		outcome := cmp.Or(step.Failure, "held")
		if step.GeneratorLimit != "" {
			outcome += " (the generator was the limit)"
		}
		t.Rows = append(t.Rows, []string{fmt.Sprintf("%.0f", step.Rate), fmt.Sprintf("%.0f", step.Achieved), inMillis(step.P50), inMillis(step.P99), inMillis(step.Max), outcome})
	}
	return t
}

func (o *searchOptions) print(curve []perf.Step) {
	document := searchDocument{documentVersion, nil, cli.List(curve)}
	for _, step := range curve {
		if step.Failure == "" {
			document.Best = &step.Rate
		}
	}
	if o.output == cli.JSON {
		cli.PrintJSON(o.env, document)
		return
	}
	t := curveTable(curve)
	if o.env.PrintTable(t.Header, t.Rows); document.Best != nil {
		o.env.Println(fmt.Sprintf("The highest rate that held %s is %.0f records a second.", cli.Join(o.goals, " and "), *document.Best))
	}
}
