package perf

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/tool/perf/workloadfile"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/perf"
)

type runOptions struct {
	session
	flags  *pflag.FlagSet
	shards shardFlags
	prefix topicPrefix

	path, driverPath     string
	duration, warmupTime time.Duration
	// typed has the properties of the command line, which override the files'.
	typed client.Properties

	// These come from the files.
	file   *workloadfile.Workload
	driver *workloadfile.Driver
	loads  []*fileLoad
	mix    perf.Mix
	notes  []string
}

func newRun(env *cli.Env) *cobra.Command { return newRunOptions(env).command() }

func newRunOptions(env *cli.Env) *runOptions {
	return &runOptions{session: newSession(env), driver: &workloadfile.Driver{}}
}

func (o *runOptions) command() *cobra.Command {
	return cli.Command{
		Use:   "run FILE [--driver FILE]",
		Short: "Run a mix of loads and reading groups from a file, or an OpenMessaging workload",
		Long: `Run a mix of loads and reading groups from a file, or an OpenMessaging workload.

The keys of kgo's own file are the flags of kgo perf sweep that describe a load. One at the top holds for all loads.

  version: 1
  duration: 60s
  assert: p99<50ms
  loads:
    - name: orders
      partitions: 12                # of a topic that is made and removed; or topic: NAME
      throughput: 20000
      record-size: 1KB
      command-property: {acks: all}
      groups:
        - {name: billing, consumers: 3}
        - {name: archive, backlog: 200MB}`,
		Example: `  kgo perf run checkout.yaml --save checkout.json
  kgo perf run workloads/1-topic-16-partitions-1kb.yaml --driver driver-kafka/kafka-throughput.yaml \
    --bootstrap-server kafka:9092`,
		Flags:           o.addFlags,
		Rules:           o.check,
		TakesArgs:       true,
		Cluster:         o.cluster,
		Assert:          o.assert(),
		Action:          o.loading(o.run),
		FailureDocument: true,
	}.Build(o.env)
}

func (o *runOptions) addFlags(flags *pflag.FlagSet) {
	o.flags = flags
	flags.StringVar(&o.driverPath, "driver", "", "one of OpenMessaging's Kafka driver `file`s")
	flags.DurationVar(&o.duration, "duration", 0, "send for this `time`, in place of the file's")
	flags.DurationVar(&o.warmupTime, "warmup-time", 0, "warm up for this `time`, in place of the file's")
	o.prefix.add(flags)
	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
	o.shards.add(flags)
	o.addPublishFlags(flags)
	o.files.addSaveFlag(flags)
	o.files.addHistogramFlag(flags)
}

func (o *runOptions) check(rules *cli.Rules) {
	rules.Check(len(rules.Args()) == 1, "give one workload file")
	if len(rules.Args()) == 1 {
		o.path = rules.Args()[0]
	}
	rules.Check(o.duration > 0 || !rules.Has("duration"), "--duration must be greater than 0")
	rules.Check(o.warmupTime >= 0, "--warmup-time cannot be negative")
	o.prefix.check(rules)
	o.mix.Shard, o.mix.StartAt = o.shards.check(rules)
	o.mix.Prefix = o.prefix.forRun(o.mix.StartAt, o.runID)
	pairs, _ := o.flags.GetStringArray("command-property") // The flag is there.
	var err error
	o.typed, err = cli.ReadSettings("", "command-property", pairs)
	rules.Refuse("", err)
}

func (o *runOptions) run(ctx context.Context) (output.Result, error) {
	if err := o.readFiles(); err != nil {
		return nil, err
	}
	o.connectAsDriverSays()
	for _, note := range o.notes {
		o.env.Remark("NOTE: " + output.Harmless(note))
	}
	var planned []plannedLoad
	for i, l := range o.loads {
		if err := o.prepare(ctx, l, &o.mix.Loads[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", l.name, err)
		}
		planned = append(planned, l.plan(o.mix))
	}
	dryRun, err := o.approve(ctx, planned...)
	if dryRun != nil || err != nil {
		return dryRun, err
	}

	o.mix.OnProgress = o.progress()
	result, err := perf.RunMix(ctx, o.mix)
	if result == nil {
		return nil, err
	}
	o.annotate(result)
	judged, err := o.conclude(ctx, result, err)
	return present(result, judged), err
}

func (o *runOptions) prepare(ctx context.Context, l *fileLoad, into *perf.Load) (err error) {
	defaults := client.Properties{"client.id": "perf-run-client"}
	into.Producer, err = o.producerWith(ctx, defaults, o.onTop(o.driver.Producer, l.properties))
	if err != nil {
		return err
	}
	l.useTransactions(&into.Producer)
	for i, g := range l.groups {
		onTop := o.onTop(o.driver.Consumer, l.properties, g.properties)
		into.Groups[i].Consumer, err = o.consumerWith(ctx, defaults, onTop)
		if err != nil {
			return err
		}
	}
	if l.payloads != nil {
		into.Workload.Payload = perf.Payload{Choices: l.payloads}
		return nil
	}
	err = o.loadPayloads(ctx, &l.workloadFlags)
	into.Workload = l.workload
	return err
}

// annotate gives the result what the files say of it, so that a merge or a report needs only the result.
func (o *runOptions) annotate(result *perf.Result) {
	result.Notes = o.notes
	for _, part := range result.Parts {
		for _, l := range o.loads {
			if l.name == part.Name {
				part.Goals = l.goalTexts
			}
		}
	}
}
