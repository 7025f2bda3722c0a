package perf

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type mergeOptions struct {
	session
	wait time.Duration
}

func newMerge(env *cli.Env) *cobra.Command {
	o := &mergeOptions{session: session{env: env}}
	command := &cobra.Command{
		Use:   "merge FILE...|--results-topic NAME --run ID",
		Short: "Add up the results of all the shards of a run",
		Example: `  kgo perf merge shard-*.json --save all.json --assert 'p99<20ms'
  kgo perf merge --results-topic kgo-perf-results --run nightly-42 --wait 10m`,
	}
	flags := command.Flags()
	o.addPublishFlags(flags)
	flags.DurationVar(&o.wait, "wait", 0, "give the workers this `time` to publish")
	o.addResultFlags(flags)
	o.addHistogramFlag(flags)
	o.cluster.AddFlags(flags)
	return o.bind(command, func(rules *cli.Rules, args []string) {
		rules.Check((len(args) > 0) != rules.Has("results-topic"), "give either the workers' files or --results-topic")
		rules.Needs("wait", "results-topic")
		o.checkPublishing(rules)
	}, o.run)
}

func (o *mergeOptions) run(ctx context.Context, paths []string) error {
	workers, err := readResults(paths)
	if o.resultsTopic != "" {
		workers, err = o.collect(ctx, o.wait)
		o.resultsTopic = "" // The sum is not published.
	}
	if err != nil {
		return err
	}
	result, err := perf.Merge(workers...)
	if err != nil {
		return err
	}
	o.printSummary(result, nil)
	if a := result.Total.Accounts; a.Acknowledged < a.Planned {
		err = fmt.Errorf("%d of the %d records were not acknowledged", a.Planned-a.Acknowledged, a.Planned)
	}
	return o.conclude(ctx, result, err)
}
