package perf

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/internal/sandbox"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
	"github.com/kgo-cli/kgo/pkg/perf"
)

// maxShareConsumers is the most that Kafka lets group.share.max.size be.
const maxShareConsumers = 1000

var errEnoughRead = errors.New("enough was read")

type shareOptions struct {
	env     *cli.Env
	cluster *connect.Cluster

	consumerFlags
	topic                               string
	threads                             int
	detailed, perConsumer, printMetrics bool

	began time.Time
	read  atomic.Int64
}

// shareMember is one of a run's consumers.
type shareMember struct {
	*pipeline.ShareReader
	number   int // from 1
	clientID string
	// total ends with its last record, so that waiting for more is no part of it.
	total    perf.Throughput
	reported perf.Throughput // the total at the last interval's end
}

func newShareConsumer(env *cli.Env) *cobra.Command {
	o := &shareOptions{env: env, cluster: &connect.Cluster{Env: env, OldConfigNames: []string{"consumer.config"}}}
	return cli.Command{
		Use:   "share-consumer --topic NAME --num-records N",
		Short: "Read and accept a topic's records in a share group (kafka-share-consumer-perf-test)",
		Long: `Read and accept a topic's records in a share group, as fast as they come.

A new group starts at the end of the topic, unless its setting share.auto.offset.reset says otherwise. As with Java's
tool, the last polls may take the count past --num-records.`,
		Example: `  kgo share-groups --reset-offsets --group perf-share-consumer --topic load --to-earliest --execute
  kgo perf share-consumer --topic load --num-records 1000000 --threads 4`,
		Flags:           o.addFlags,
		Rules:           o.check,
		Cluster:         o.cluster,
		Action:          cli.Action{Destructive: true, Run: o.run},
		FailureDocument: true,
	}.Build(env)
}

func (o *shareOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", "", "`name` of the topic to read")
	o.addRecordsFlag(flags)
	flags.IntVar(&o.threads, "threads", 1, "`number` of consumers in the group")
	o.addTimeoutFlag(flags)
	o.cluster.AddPropertyFlags(flags,
		connect.PropertyFlag{Name: "group", Key: "group.id", Value: "id"},
		connect.PropertyFlag{Name: "fetch-size", Key: "fetch.max.bytes", Value: "bytes"},
		connect.PropertyFlag{Name: "socket-buffer-size", Key: "receive.buffer.bytes", Value: "bytes"})
	flags.BoolVar(&o.detailed, "show-detailed-stats", false, "print a line for each consumer and interval")
	flags.BoolVar(&o.perConsumer, "show-consumer-stats", false, "print each consumer's totals")
	o.addReportFlags(flags)
	flags.BoolVar(&o.printMetrics, "print-metrics", false, "print the consumers' counters at the end")
	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
}

func (o *shareOptions) check(rules *cli.Rules) {
	rules.Required("topic", "num-records")
	rules.Check(o.records > 0, "--num-records must be greater than 0")
	rules.Check(o.threads > 0 && o.threads <= maxShareConsumers,
		fmt.Sprintf("--threads must be from 1 to %d", maxShareConsumers))
	o.checkTimes(rules, o.env.Now())
}

func (o *shareOptions) run(ctx context.Context) (output.Result, error) {
	defaults := client.Properties{"client.id": "perf-share-consumer-client", "group.id": "perf-share-consumer"}
	config, err := o.cluster.ShareConsumer(ctx, defaults)
	if err != nil {
		return nil, err
	}
	what := fmt.Sprintf("accept records for share group %q in", config.Group)
	if err := o.cluster.Confirm(ctx, what, o.topic); err != nil {
		return nil, err
	}
	members, err := o.join(config)
	if err != nil {
		return nil, err
	}
	if !o.hideHeader {
		o.env.SayAsJava(shareHeader)
	}

	closing, stop := grace.Extend(ctx)
	defer stop()
	err = o.readAll(ctx, members)
	summary := o.summarize(config.Group, members)
	summary.idle = errors.Is(err, pipeline.ErrIdle)
	failures := cli.Failures{o.explain(err)}
	for _, member := range members {
		failures.Add(member.Close(closing))
	}
	if summary.Records > 0 {
		id, _ := o.cluster.ClusterID(closing) // The figures stand without it.
		summary.Sandbox = id == sandbox.ClusterID
	}
	if summary.Sandbox {
		o.env.Notice(sandboxNote)
	}
	return summary, failures.Err()
}

func (o *shareOptions) join(config consume.ShareConfig) (members []*shareMember, err error) {
	clientID := config.Client.ClientID
	for number := 1; number <= o.threads; number++ {
		if o.threads > 1 {
			config.Client.ClientID = fmt.Sprintf("%s-%d", clientID, number)
		}
		reader, err := pipeline.NewShareReader(config, cli.Millis(o.timeoutMillis), o.env.LogWarning)
		if err != nil { // If any fails, the first does, and none has started anything.
			return nil, err
		}
		reader.Unpace()
		members = append(members, &shareMember{ShareReader: reader, number: number, clientID: config.Client.ClientID})
	}
	return members, nil
}

// readAll returns nil once the records are read. A member that stays idle stops, and the others go on.
func (o *shareOptions) readAll(ctx context.Context, members []*shareMember) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	o.began = time.Now()
	var reading sync.WaitGroup
	for _, member := range members {
		reading.Go(func() {
			if err := o.readAs(ctx, member); !errors.Is(err, pipeline.ErrIdle) {
				stop(err)
			}
		})
	}
	reading.Wait()
	switch {
	case o.read.Load() >= o.records:
		return nil
	case ctx.Err() == nil:
		return pipeline.ErrIdle
	default:
		return context.Cause(ctx)
	}
}

func (o *shareOptions) readAs(ctx context.Context, member *shareMember) error {
	if err := member.Subscribe(o.topic); err != nil {
		return err
	}
	for o.read.Load() < o.records {
		records, err := member.Poll(ctx, math.MaxInt32)
		if err != nil {
			return err
		}
		o.read.Add(int64(len(records)))
		total := &member.total
		total.Records += int64(len(records))
		for i := range records {
			total.Bytes += int64(len(records[i].Key) + len(records[i].Value))
		}
		total.Elapsed = time.Since(o.began)
		if o.detailed && total.Elapsed-member.reported.Elapsed >= cli.Millis(o.intervalMillis) {
			o.env.SayAsJava(o.intervalLine(member))
			member.reported = *total
		}
	}
	return errEnoughRead
}

func (o *shareOptions) explain(ended error) error {
	read := o.read.Load()
	switch {
	case ended == nil:
		return nil
	case read == 0 && errors.Is(ended, pipeline.ErrIdle):
		return fmt.Errorf("%w: a new share group starts at the end of the topic, "+
			"unless it is reset with `kgo share-groups` or has share.auto.offset.reset=earliest", ended)
	default:
		return fmt.Errorf("only %d of %d records were read: %w", read, o.records, ended)
	}
}
