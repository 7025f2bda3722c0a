package perf

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type mergeOptions struct {
	session
	paths []string
	wait  time.Duration
}

func newMerge(env *cli.Env) *cobra.Command {
	o := &mergeOptions{session: newSession(env)}
	return cli.Command{
		Use:   "merge FILE...|--results-topic NAME --run ID",
		Short: "Add up the results of all the shards of a run",
		Example: `  kgo perf merge shard-*.json --save all.json --assert 'p99<20ms'
  kgo perf merge --results-topic kgo-perf-results --run nightly-42 --wait 10m`,
		Flags:     o.addFlags,
		Rules:     o.check,
		TakesArgs: true,
		Cluster:   o.cluster,
		Assert:    o.assert(),
		Action:    cli.Action{ReadOnly: true, Load: o.files.check, Run: o.run},
	}.Build(env)
}

func (o *mergeOptions) addFlags(flags *pflag.FlagSet) {
	o.addPublishFlags(flags)
	flags.DurationVar(&o.wait, "wait", 0, "give the workers this `time` to publish")
	o.files.addSaveFlag(flags)
	o.files.addHistogramFlag(flags)
}

func (o *mergeOptions) check(rules *cli.Rules) {
	o.paths = rules.Args()
	rules.Check((len(o.paths) > 0) != rules.Has("results-topic"), "give either the workers' files or --results-topic")
	rules.Needs("wait", "results-topic")
	checkPublishing(rules)
}

func (o *mergeOptions) run(ctx context.Context) (output.Result, error) {
	workers, err := o.collect(ctx)
	if err != nil {
		return nil, err
	}
	result, err := perf.Merge(workers...)
	if err != nil {
		return nil, err
	}
	o.resultsTopic = "" // The sum is not published.
	judged, err := o.conclude(ctx, result, result.Err())
	return present(result, judged), err
}

func (o *mergeOptions) collect(ctx context.Context) ([]*perf.Result, error) {
	if len(o.paths) > 0 {
		return readResults(o.paths)
	}
	topic, err := o.results(ctx)
	if err != nil {
		return nil, err
	}
	return topic.Collect(ctx, o.wait)
}
