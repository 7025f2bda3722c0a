package perf

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/perf"
)

const defaultIdleMillis = 10000

type consumerOptions struct {
	session
	reading                            perf.Reading
	include, dateFormat                string
	timeoutMillis, intervalMillis      int64
	fromLatest                         bool
	detailed, hideHeader, printMetrics bool
}

func newConsumer(env *cli.Env) *cobra.Command {
	o := &consumerOptions{session: session{env: env}}
	command := &cobra.Command{
		Use:   "consumer --topic NAME --num-records N",
		Short: "Read a topic as fast as it comes (kafka-consumer-perf-test)",
		Example: `  kgo perf consumer --topic load --num-records 5000000
  kgo perf consumer --include 'load-.*' --num-records 5000000 --output json`,
		Args: cli.NoArgs,
	}
	o.addFlags(command.Flags())
	return o.bind(command, o.check, o.run)
}

func (o *consumerOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.reading.Topic, "topic", "", "`name` of the topic to read")
	flags.StringVar(&o.include, "include", "", "read all topics whose whole name matches this `regex`")
	flags.Int64Var(&o.reading.Records, "num-records", 0, "`number` of records to read")
	cli.OldNames(flags, "num-records", "messages")
	flags.DurationVar(&o.reading.Duration, "duration", 0, "read for this `time`, such as 60s")
	flags.IntVar(&o.reading.Consumers, "consumers", 1, "`number` of consumers in the group")
	flags.BoolVar(&o.fromLatest, "from-latest", false, "start at the end, unless the group has commits")
	flags.Int64Var(&o.timeoutMillis, "timeout", defaultIdleMillis, "give up after this many `milliseconds` without a record")
	cli.OptionalValue(flags, "timeout")
	flags.Lookup("timeout").NoOptDefVal = cli.Number(defaultIdleMillis)
	o.cluster.AddPropertyFlags(flags,
		cli.PropertyFlag{Name: "group", Key: "group.id", Value: "id"},
		cli.PropertyFlag{Name: "fetch-size", Key: "max.partition.fetch.bytes", Value: "bytes"},
		cli.PropertyFlag{Name: "socket-buffer-size", Key: "receive.buffer.bytes", Value: "bytes"})
	flags.BoolVar(&o.detailed, "show-detailed-stats", false, "print a line for each interval, in place of the summary")
	flags.Int64Var(&o.intervalMillis, "reporting-interval", 5000, "`milliseconds` in an interval")
	flags.StringVar(&o.dateFormat, "date-format", "yyyy-MM-dd HH:mm:ss:SSS", "Java `pattern` for times")
	flags.BoolVar(&o.hideHeader, "hide-header", false, "leave out the line of titles")
	flags.BoolVar(&o.printMetrics, "print-metrics", false, "print the consumer's counters at the end")
	cli.Obsolete(flags, "new-consumer")
	for _, unused := range []string{"threads", "num-fetch-threads"} { // Java has ignored both since Kafka 2.0.
		flags.Int(unused, 0, "")
		flags.Lookup(unused).Hidden = true
	}

	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
	cli.OldNames(flags, "bootstrap-server", "broker-list")
	cli.OldNames(flags, "command-config", "consumer.config")
	o.addResultFlags(flags)
}

func (o *consumerOptions) check(rules *cli.Rules, _ []string) {
	rules.ExactlyOne("topic", "include")
	rules.ExactlyOne("num-records", "duration")
	rules.Check(min(max(o.reading.Records, int64(o.reading.Duration)), int64(o.reading.Consumers), o.timeoutMillis, o.intervalMillis) > 0,
		"--num-records, --duration, --consumers, --timeout and --reporting-interval must be greater than 0")
	_, err := javatime.Format(o.dateFormat, o.env.Now())
	rules.Refuse("--date-format", err)
}

func (o *consumerOptions) run(ctx context.Context, _ []string) error {
	config, err := o.consumerConfig(ctx)
	if err != nil {
		return err
	}

	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	reading := o.reading
	reading.OnProgress = o.progress()
	reading.IdleTimeout, reading.Interval = cli.Millis(o.timeoutMillis), cli.Millis(o.intervalMillis)
	if o.include != "" {
		pattern, err := topicpattern.Exact(o.include)
		if err != nil {
			return cli.Usage(err)
		}
		reading.Match = pattern.Matcher(abort)
	}
	if o.output == cli.Java {
		if o.printHeader(); o.detailed {
			reading.OnInterval = o.intervalPrinter()
		}
	}

	result, err := perf.RunConsumer(ctx, config, reading)
	if o.env.EndProgress(); result == nil {
		return err
	}
	o.print(result, config, errors.Is(err, perf.ErrIdle))
	return o.conclude(ctx, result.Result, err)
}

func (o *consumerOptions) consumerConfig(ctx context.Context) (consume.Config, error) {
	config, err := o.cluster.Consumer(ctx, o.env, client.Properties{
		"client.id": "perf-consumer-client", "group.id": "perf-consumer-" + cli.Number(rand.Int64()),
	})
	if config.Reset = consume.Beginning(); o.fromLatest {
		config.Reset = consume.End()
	}
	return config, err
}
