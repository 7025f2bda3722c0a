package perf

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/perf"
	"github.com/kgo-cli/kgo/pkg/produce"
)

type producerOptions struct {
	env     *cli.Env
	cluster cli.Cluster
	output  cli.Format

	workload                          perf.Workload
	throughput                        float64
	payloadFile, payloadDelimiter     string
	keyDistribution                   string
	seed                              int64
	transactionalID                   string
	transactionMillis, intervalMillis int64
	printMetrics                      bool

	steadyAnnounced bool
}

func newProducer(env *cli.Env) *cobra.Command {
	o := &producerOptions{env: env}
	command := &cobra.Command{
		Use:   "producer --topic NAME --num-records N --record-size BYTES --throughput RATE",
		Short: "Load a topic, and time every record (kafka-producer-perf-test)",
		Example: `  kgo perf producer --topic load --num-records 5000000 --record-size 1000 --throughput -1 --command-property acks=1
  kgo perf producer --topic load --num-records 600000 --record-size 100 --throughput 10000 --output table`,
		Args: cli.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context(), command.Flags()) },
	}
	o.addFlags(command.Flags())
	return command
}

func (o *producerOptions) addFlags(flags *pflag.FlagSet) {
	w := &o.workload
	flags.StringVar(&w.Topic, "topic", "", "`name` of the topic to load")
	flags.Int64Var(&w.Records, "num-records", 0, "`number` of records to send")
	flags.Float64Var(&o.throughput, "throughput", 0, "target `rate` in records a second, or -1 for no limit")
	flags.IntVar(&w.Payload.RandomBytes, "record-size", 0, "send values of this many random `bytes`")
	flags.StringVar(&o.payloadFile, "payload-file", "", "send values drawn from this `file`")
	flags.StringVar(&o.payloadDelimiter, "payload-delimiter", `\n`, "`regex` that parts the file's values")
	flags.BoolVar(&w.Payload.Counter, "payload-monotonic", false, "send each record's number as its value")
	flags.StringVar(&o.keyDistribution, "key-distribution", "none", "`order` of keys: none, range (in turn) or random")
	flags.Int64Var(&w.Keys.Count, "record-key-range", 0, "`number` of different keys")
	flags.Int64Var(&o.seed, "random-seed", 0, "`seed` of keys and values")
	flags.Int64Var(&w.WarmupRecords, "warmup-records", 0, "also report the run without this `number` of first records")
	flags.Int64Var(&o.intervalMillis, "reporting-interval", 5000, "`milliseconds` between progress lines")
	flags.StringVar(&o.transactionalID, "transactional-id", "", "send in transactions under this `id`")
	flags.Int64Var(&o.transactionMillis, "transaction-duration-ms", 3000, "send in transactions of this many `milliseconds`")
	flags.BoolVar(&o.printMetrics, "print-metrics", false, "print the producer's counters at the end")

	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
	cli.OldNames(flags, "command-config", "producer.config")
	cli.OldNames(flags, "command-property", "producer-props")
	cli.ManyWords(flags, "command-property")
	cli.Argparse(flags)
	o.output.AddFlag(flags)
}

func (o *producerOptions) check(rules *cli.Rules) {
	w := &o.workload
	rules.Required("topic", "num-records", "throughput")
	payload := rules.ExactlyOne("record-size", "payload-file", "payload-monotonic")
	rules.Check(w.Records > 0, "--num-records must be greater than 0")
	rules.Check(payload != "record-size" || w.Payload.RandomBytes > 0, "--record-size must be greater than 0")
	rules.Check(o.throughput != 0 && !math.IsNaN(o.throughput) && !math.IsInf(o.throughput, 0), "--throughput must be greater than 0, or -1 for no limit")
	rules.Check(w.WarmupRecords < w.Records, "--warmup-records must be fewer than --num-records")
	rules.Check(o.intervalMillis > 0, "--reporting-interval must be greater than 0")
	rules.Check(o.transactionMillis > 0, "--transaction-duration-ms must be greater than 0")

	var known bool
	orders := map[string]perf.KeyOrder{"none": perf.NoKeys, "range": perf.KeysInTurn, "random": perf.UniformKeys}
	w.Keys.Order, known = orders[strings.ToLower(o.keyDistribution)]
	rules.Check(known, "--key-distribution must be none, range or random")
	rules.Check(w.Keys.Order == perf.NoKeys || w.Keys.Count > 0, "--key-distribution needs a --record-key-range greater than 0")
	rules.Check(w.Keys.Order != perf.NoKeys || !rules.Has("record-key-range"), "--record-key-range needs --key-distribution range or random")
}

func (o *producerOptions) run(ctx context.Context, flags *pflag.FlagSet) error {
	rules := cli.NewRules(flags)
	o.check(rules)
	if err := errors.Join(rules.Err(), o.output.Resolve(o.env)); err != nil {
		return err
	}
	config, err := o.producerConfig(ctx, rules.Has("transaction-duration-ms"))
	if err != nil {
		return err
	}

	w := o.workload
	w.Rate, w.Seed, w.WarmupRecords = max(o.throughput, 0), uint64(o.seed), max(w.WarmupRecords, 0)
	w.TransactionTime, w.Interval = cli.Millis(o.transactionMillis), cli.Millis(o.intervalMillis)
	if rules.Has("payload-file") {
		if w.Payload.Choices, err = o.readPayloads(); err != nil {
			return err
		}
	}
	if o.output == cli.Java {
		o.announce(w)
		w.OnInterval = o.printInterval
	}

	result, err := perf.RunProducer(ctx, config, w)
	if result != nil {
		o.print(result, config, w)
		noteSandbox(o.env, result.ClusterID)
	}
	return err
}

func (o *producerOptions) producerConfig(ctx context.Context, wantsTransactions bool) (produce.Config, error) {
	config, err := o.cluster.Producer(ctx, o.env, client.Properties{"client.id": "perf-producer-client"})
	config.TransactionalID = cmp.Or(o.transactionalID, config.TransactionalID)
	if wantsTransactions && config.TransactionalID == "" {
		config.TransactionalID = "performance-producer-" + rand.Text()
	}
	return config, err
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
