package perf

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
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
	o := &producerOptions{load: load{session: session{env: env}}}
	command := &cobra.Command{
		Use:   "producer --topic NAME --num-records N --record-size BYTES --throughput RATE",
		Short: "Load a topic, and time every record (kafka-producer-perf-test)",
		Example: `  kgo perf producer --topic load --num-records 5000000 --record-size 1000 --throughput -1 --command-property acks=1
  kgo perf producer --topic load --duration 60s --warmup-time 10s --record-size 100 --throughput 50000 \
    --assert 'p99<20ms' --save run.json --output table`,
		Args: cli.NoArgs,
	}
	flags := command.Flags()
	o.addAmountFlags(flags)
	flags.Int64Var(&o.intervalMillis, "reporting-interval", 5000, "`milliseconds` between progress lines")
	flags.BoolVar(&o.printMetrics, "print-metrics", false, "print the producer's counters at the end")
	o.addRecordFlags(flags)
	cli.Argparse(flags)
	o.addRunFlags(flags)
	return o.bind(command, o.check, o.run)
}

func (o *producerOptions) check(rules *cli.Rules, _ []string) {
	rules.Required("throughput")
	o.checkRecords(rules)
	rules.Check(!rules.Has("record-size") || o.workload.Payload.RandomBytes > 0, "--record-size must be greater than 0")
	rules.Check(o.intervalMillis > 0, "--reporting-interval must be greater than 0")
	o.checkAmounts(rules)
}

func (o *producerOptions) run(ctx context.Context, _ []string) error {
	config, err := o.prepare(ctx, client.Properties{"client.id": "perf-producer-client"})
	if err != nil {
		return err
	}
	w := o.workload
	if o.output == cli.Java {
		o.announce(w)
		w.OnWindow, w.Window = o.printWindow, cli.Millis(o.intervalMillis)
	}
	result, err := perf.RunProducer(ctx, config, w)
	if o.env.EndProgress(); result == nil {
		return err
	}

	var counters map[string]float64
	if o.printMetrics {
		counters = metrics(result, config)
	}
	if o.output == cli.Java {
		o.printAsJava(result)
		printJavaMetrics(o.env, "producer-metrics", config.Client.ClientID, counters)
	} else {
		o.printSummary(result, counters)
	}
	return o.conclude(ctx, result, err)
}
