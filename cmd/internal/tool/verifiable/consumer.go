package verifiable

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

type consumerOptions struct {
	events
	cluster *connect.Cluster

	topic                           string
	protocol, strategy, assignor    string
	maxMessages, closeTimeoutMillis int64
	verbose, autoCommit             bool

	// uncommitted is the failure of the latest commit.
	uncommitted error
}

// NewConsumer returns the command.
func NewConsumer(env *cli.Env) *cobra.Command {
	o := &consumerOptions{events: events{env: env}}
	o.cluster = &connect.Cluster{Env: env, OldConfigNames: []string{"consumer.config"}}
	return cli.Command{
		Use:          "verifiable-consumer --topic NAME --group-id ID",
		Short:        "Read in a group, and print rebalances, records and commits as JSON (kafka-verifiable-consumer)",
		Example:      `  kgo verifiable-consumer --topic test --group-id checker --max-messages 1000 --verbose`,
		Flags:        o.addFlags,
		Rules:        o.check,
		Cluster:      o.cluster,
		Action:       cli.Action{Run: o.run},
		NoOutputFlag: true,
	}.Build(env)
}

func (o *consumerOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", "", "`name` of the topic to read")
	o.cluster.AddPropertyFlags(flags,
		connect.PropertyFlag{Name: "group-id", Key: "group.id", Value: "id"},
		connect.PropertyFlag{Name: "group-instance-id", Key: "group.instance.id", Value: "id"},
		connect.PropertyFlag{Name: "session-timeout", Key: "session.timeout.ms", Value: "milliseconds"},
		connect.PropertyFlag{Name: "reset-policy", Key: "auto.offset.reset", Value: "earliest|latest|none"})
	flags.StringVar(&o.protocol, "group-protocol", "classic", "`protocol` of the group: classic or consumer")
	flags.StringVar(&o.assignor, "group-remote-assignor", "", "coordinator's `assignor`, under the consumer protocol")
	flags.StringVar(&o.strategy, "assignment-strategy", "range", "`class` of the assignor, under the classic protocol")
	flags.Int64Var(&o.maxMessages, "max-messages", -1, "`number` of records to read, or -1 until interrupted")
	flags.BoolVar(&o.verbose, "verbose", false, "print each record")
	flags.BoolVar(&o.autoCommit, "enable-autocommit", false, "commit automatically, and not after each poll")
	flags.Int64Var(&o.closeTimeoutMillis, "close-timeout", 30000, "`milliseconds` that leaving the group may take")
	o.cluster.AddFlags(flags)
	cli.OldNames(flags, "bootstrap-server", "broker-list")
	cli.Argparse(flags)
	o.cluster.AddPropertyFlag(flags)
}

// check passes on only the assignor of the chosen protocol, since Kafka's tests give both.
func (o *consumerOptions) check(rules *cli.Rules) {
	rules.Required("topic", "group-id")
	rules.Check(o.closeTimeoutMillis >= 0, "--close-timeout must be 0 or more")
	o.cluster.Override("enable.auto.commit", strconv.FormatBool(o.autoCommit))
	o.cluster.Override("group.protocol", o.protocol)
	switch strings.ToLower(o.protocol) {
	case "classic":
		o.cluster.Override("partition.assignment.strategy", o.strategy)
	case "consumer":
		if o.assignor != "" {
			o.cluster.Override("group.remote.assignor", o.assignor)
		}
	default:
		rules.Check(false, "--group-protocol must be classic or consumer")
	}
}

func (o *consumerOptions) run(ctx context.Context) (output.Result, error) {
	config, err := o.cluster.Consumer(ctx, client.Properties{"auto.offset.reset": "earliest"})
	if err != nil {
		return nil, err
	}
	if err := o.cluster.CheckWritable(ctx); err != nil {
		return nil, err
	}
	config.OnAssigned = o.rebalanceNamed("partitions_assigned")
	config.OnRevoked = o.rebalanceNamed("partitions_revoked")
	config.OnLost = config.OnRevoked
	config.OnWarning = func(err error) { o.env.LogWarning(err.Error()) }
	consumer, err := consume.New(config)
	if err != nil {
		return nil, err
	}
	closing, stop := grace.Extend(ctx)
	defer stop()
	work := func() error { return o.read(ctx, closing, consumer) }
	shutDown := func() error {
		closing, cancel := context.WithTimeout(closing, cli.Millis(o.closeTimeoutMillis))
		defer cancel()
		err := consumer.Close(closing)
		return errors.Join(o.uncommitted, err)
	}
	return nil, o.runConsumer(ctx, o.maxMessages >= 0, work, shutDown)
}

func (o *consumerOptions) rebalanceNamed(name string) func(context.Context, []client.TopicPartition) {
	return func(_ context.Context, partitions []client.TopicPartition) {
		o.note(&rebalance{named(name), output.Map(partitions, partitionOf)})
	}
}

// read commits under closing, so that an interrupt does not cut off the commit of what has been printed.
func (o *consumerOptions) read(ctx, closing context.Context, consumer *consume.Consumer) error {
	if err := consumer.Subscribe(o.topic); err != nil {
		return err
	}
	left := o.maxMessages
	if left < 0 {
		left = math.MaxInt64
	}
	for left > 0 {
		records, err := consumer.PollAtMost(ctx, int(min(left, math.MaxInt32)))
		if err != nil {
			return err
		}
		if len(records) == 0 {
			continue
		}
		left -= int64(len(records))
		parts := byPartition(records)
		if err := o.emit(o.consumed(records, parts)...); err != nil {
			takeBack(consumer, parts)
			return err
		}
		if o.autoCommit {
			continue
		}
		if err := o.commit(closing, consumer, parts); err != nil {
			return err
		}
	}
	return nil
}

// takeBack keeps an automatic commit from passing records that were not printed.
func takeBack(consumer *consume.Consumer, parts [][]consume.Record) {
	for _, part := range parts {
		_ = consumer.Seek(consume.AtOffset(part[0].Offset), part[0].TopicPartition) // It works for a lost one too.
	}
}

func (o *consumerOptions) consumed(records []consume.Record, parts [][]consume.Record) (list []event) {
	if o.verbose {
		list = recordEvents(records)
	}
	summaries := output.Map(parts, func(part []consume.Record) offsetRange {
		first, last := part[0], part[len(part)-1]
		return offsetRange{partitionOf(first.TopicPartition), len(part), first.Offset, last.Offset}
	})
	return append(list, &recordsConsumed[offsetRange]{named("records_consumed"), len(records), summaries})
}

// commit returns only the failures that end the run. The others are events.
func (o *consumerOptions) commit(ctx context.Context, consumer *consume.Consumer, parts [][]consume.Record) error {
	next := map[client.TopicPartition]client.Offset{}
	committed := &offsetsCommitted{header: named("offsets_committed")}
	for _, part := range parts {
		last := part[len(part)-1]
		next[last.TopicPartition] = last.Next()
		committed.Offsets = append(committed.Offsets, commit{partitionOf(last.TopicPartition), last.Offset + 1})
	}
	err := consumer.CommitOffsets(ctx, next)
	if errors.Is(err, kafka.FencedInstanceID) {
		return err
	}
	o.uncommitted = err
	committed.Error = output.ErrorText(err)
	committed.Success = err == nil
	return o.emit(committed)
}

type rebalance struct {
	header
	Partitions []partition `json:"partitions"`
}

type recordsConsumed[Summary offsetRange | offsetList] struct {
	header
	Count      int       `json:"count"`
	Partitions []Summary `json:"partitions"`
}

type offsetRange struct {
	partition
	Count     int   `json:"count"`
	MinOffset int64 `json:"minOffset"`
	MaxOffset int64 `json:"maxOffset"`
}

type offsetsCommitted struct {
	header
	Offsets []commit `json:"offsets"`
	Error   string   `json:"error,omitempty"`
	Success bool     `json:"success"`
}

type commit struct {
	partition
	Offset int64 `json:"offset"`
}
