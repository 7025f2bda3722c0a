package perf

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type consumerOptions struct {
	session
	consumerFlags
	reading                perf.Reading
	include                string
	fromLatest             bool
	detailed, printMetrics bool
}

func newConsumer(env *cli.Env) *cobra.Command {
	o := &consumerOptions{session: newSession(env)}
	o.cluster.OldConfigNames = []string{"consumer.config"}
	return cli.Command{
		Use:   "consumer --topic NAME --num-records N",
		Short: "Read a topic as fast as it comes (kafka-consumer-perf-test)",
		Example: `  kgo perf consumer --topic load --num-records 5000000
  kgo perf consumer --include 'load-.*' --num-records 5000000 --output json`,
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: o.cluster,
		Assert:  o.assert(),
		Action:  cli.Action{ReadOnly: true, Destructive: true, Load: o.files.check, Run: o.run},
	}.Build(env)
}

func (o *consumerOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.reading.Topic, "topic", "", "`name` of the topic to read")
	flags.StringVar(&o.include, "include", "", "read all topics whose whole name matches this `regex`")
	o.addRecordsFlag(flags)
	flags.DurationVar(&o.reading.Duration, "duration", 0, "read for this `time`, such as 60s")
	flags.IntVar(&o.reading.Consumers, "consumers", 1, "`number` of consumers in the group")
	flags.BoolVar(&o.fromLatest, "from-latest", false, "start at the end, unless the group has commits")
	o.addTimeoutFlag(flags)
	o.cluster.AddPropertyFlags(flags,
		connect.PropertyFlag{Name: "group", Key: "group.id", Value: "id"},
		connect.PropertyFlag{Name: "fetch-size", Key: "max.partition.fetch.bytes", Value: "bytes"},
		connect.PropertyFlag{Name: "socket-buffer-size", Key: "receive.buffer.bytes", Value: "bytes"})
	flags.BoolVar(&o.detailed, "show-detailed-stats", false, "print a line for each interval, in place of the summary")
	o.addReportFlags(flags)
	flags.BoolVar(&o.printMetrics, "print-metrics", false, "print the consumer's counters at the end")
	cli.Obsolete(flags, "new-consumer")
	for _, unused := range []string{"threads", "num-fetch-threads"} { // Java has ignored both since Kafka 2.0.
		flags.Int(unused, 0, "")
		flags.Lookup(unused).Hidden = true
	}

	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
	cli.OldNames(flags, "bootstrap-server", "broker-list")
	o.files.addSaveFlag(flags)
}

func (o *consumerOptions) check(rules *cli.Rules) {
	r := &o.reading
	r.Records = o.records
	rules.ExactlyOne("topic", "include")
	rules.ExactlyOne("num-records", "duration")
	rules.Check(r.Records > 0 || r.Duration > 0, "--num-records or --duration must be greater than 0")
	rules.Check(r.Consumers > 0, "--consumers must be greater than 0")
	o.checkTimes(rules, o.env.Now())
	r.IdleTimeout = cli.Millis(o.timeoutMillis)
	r.Interval = cli.Millis(o.intervalMillis)
}

func (o *consumerOptions) run(ctx context.Context) (output.Result, error) {
	config, err := o.consumerConfig(ctx)
	if err != nil {
		return nil, err
	}

	if group := o.cluster.Given("group.id"); group != "" {
		if err := o.cluster.Confirm(ctx, "read as a group, and move its offsets", group); err != nil {
			return nil, err
		}
	}

	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	o.reading.OnProgress = o.progress()
	if o.include != "" {
		pattern, err := topicpattern.Exact(o.include)
		if err != nil {
			return nil, cli.Usage(err)
		}
		o.reading.Match = pattern.Matcher(abort)
	}
	if !o.hideHeader {
		o.env.SayAsJava(o.header())
	}
	if o.detailed && o.asJava() {
		o.reading.OnInterval = o.intervalPrinter()
	}

	result, err := perf.RunConsumer(ctx, config, o.reading)
	if result == nil {
		return nil, err
	}
	shown := o.summarize(result, config)
	shown.idle = errors.Is(err, perf.ErrIdle)
	shown.verdict, err = o.conclude(ctx, result.Result, err)
	return shown, err
}

func (o *consumerOptions) consumerConfig(ctx context.Context) (consume.Config, error) {
	config, err := o.cluster.Consumer(ctx, client.Properties{
		"client.id": "perf-consumer-client",
		"group.id":  "perf-consumer-" + output.Number(rand.Int64()),
	})
	config.Reset = consume.Beginning()
	if o.fromLatest {
		config.Reset = consume.End()
	}
	return config, err
}
