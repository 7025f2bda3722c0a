package perf

import (
	"context"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type producerOptions struct {
	load
	intervalMillis  int64
	printMetrics    bool
	steadyAnnounced bool
}

func newProducer(env *cli.Env) *cobra.Command {
	o := &producerOptions{load: load{session: newSession(env)}}
	return cli.Command{
		Use:   "producer --topic NAME --num-records N --record-size BYTES --throughput RATE",
		Short: "Load a topic, and time every record (kafka-producer-perf-test)",
		Example: `  kgo perf producer --topic load --num-records 5000000 --record-size 1000 --throughput -1 \
    --command-property acks=1
  kgo perf producer --topic load --duration 60s --warmup-time 10s --record-size 100 --throughput 50000 \
    --assert 'p99<20ms' --save run.json --output table`,
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: o.cluster,
		Assert:  o.assert(),
		Action:  o.loading(o.run),
	}.Build(env)
}

func (o *producerOptions) addFlags(flags *pflag.FlagSet) {
	o.addJavaFlags(flags)
	flags.Int64Var(&o.intervalMillis, "reporting-interval", 5000, "`milliseconds` between progress lines")
	flags.BoolVar(&o.printMetrics, "print-metrics", false, "print the producer's counters at the end")
	cli.Argparse(flags)
	o.addRunFlags(flags)
}

func (o *producerOptions) check(rules *cli.Rules) {
	rules.Required("throughput", "topic")
	o.checkRecords(rules)
	rules.Check(!rules.Has("record-size") || o.workload.Payload.RandomBytes > 0, "--record-size must be greater than 0")
	rules.Check(o.intervalMillis > 0, "--reporting-interval must be greater than 0")
	o.checkRun(rules)
}

func (o *producerOptions) run(ctx context.Context) (output.Result, error) {
	config, err := o.prepare(ctx, client.Properties{"client.id": "perf-producer-client"})
	if err != nil {
		return nil, err
	}
	dryRun, err := o.approve(ctx, planOf(o.workload))
	if dryRun != nil || err != nil {
		return dryRun, err
	}
	if o.asJava() {
		o.announceWarmup()
		o.workload.OnWindow = o.printWindow
		o.workload.Window = cli.Millis(o.intervalMillis)
	}
	result, err := perf.RunProducer(ctx, config, o.workload)
	if result == nil {
		return nil, err
	}

	shown := producerSummary{summary: summarize(result), clientID: config.Client.ClientID}
	if o.printMetrics {
		shown.Metrics = producerMetrics(result, config)
	}
	// A script under the Java tool's name may parse both streams. Without a rate, a generator that is the limit
	// misleads nobody.
	shown.notesLimit = !o.env.AsJavaTool && (o.workload.Rate > 0 || result.Generator.QuotaLimit)
	shown.verdict, err = o.conclude(ctx, result, err)
	return shown, err
}
