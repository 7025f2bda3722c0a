package verifiable

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/protocol/errcode"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/grace"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

type producerOptions struct {
	events
	cluster *connect.Cluster

	topic                   string
	maxMessages, throughput int64
	createTime              int64
	prefix, repeatingKeys   int64
	hasPrefix               bool

	sent  int64
	acked atomic.Int64
}

// NewProducer returns the command.
func NewProducer(env *cli.Env) *cobra.Command {
	o := &producerOptions{events: events{env: env}}
	o.cluster = &connect.Cluster{Env: env, OldConfigNames: []string{"producer.config"}}
	return cli.Command{
		Use:   "verifiable-producer --topic NAME",
		Short: "Send rising numbers, and print each outcome as JSON (kafka-verifiable-producer)",
		Long: `Send rising numbers, and print each outcome as JSON.

As with Java's tool, a send is not retried unless the properties set retries.`,
		Example:      `  kgo verifiable-producer --topic test --max-messages 1000 --throughput 100`,
		Flags:        o.addFlags,
		Rules:        o.check,
		Cluster:      o.cluster,
		Action:       cli.Action{Destructive: true, Run: o.run},
		NoOutputFlag: true,
	}.Build(env)
}

func (o *producerOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", "", "`name` of the topic to write")
	flags.Int64Var(&o.maxMessages, "max-messages", -1, "`number` of records to send, or -1 until interrupted")
	flags.Int64Var(&o.throughput, "throughput", -1, "`number` of records a second, or -1 for no limit")
	o.cluster.AddPropertyFlags(flags, connect.PropertyFlag{Name: "acks", Key: "acks", Value: "0|1|-1"})
	flags.Int64Var(&o.createTime, "message-create-time", -1,
		"`timestamp` of the first record, in milliseconds since 1970; later ones follow the clock")
	flags.Int64Var(&o.prefix, "value-prefix", 0, "put this `number` and a dot before each value")
	flags.Int64Var(&o.repeatingKeys, "repeating-keys", 0, "give the records keys from 0 to below this `number`, in turn")
	o.cluster.AddFlags(flags)
	cli.OldNames(flags, "bootstrap-server", "broker-list")
	cli.Argparse(flags)
	o.cluster.AddPropertyFlag(flags)
}

func (o *producerOptions) check(rules *cli.Rules) {
	rules.Required("topic")
	rules.Check(o.throughput != 0, "--throughput must be greater than 0, or -1")
	rules.Check(o.createTime >= -1, "--message-create-time must be 0 or more")
	rules.Check(!rules.Has("repeating-keys") || o.repeatingKeys > 0, "--repeating-keys must be greater than 0")
	o.hasPrefix = rules.Has("value-prefix")
}

func (o *producerOptions) run(ctx context.Context) (output.Result, error) {
	config, err := o.cluster.Producer(ctx, client.Properties{"retries": "0"})
	if err != nil {
		return nil, err
	}
	if err := o.cluster.Confirm(ctx, "write test records to", o.topic); err != nil {
		return nil, err
	}
	producer, err := produce.New(config)
	if err != nil {
		return nil, err
	}
	closing, stop := grace.Extend(ctx)
	defer stop()
	began := time.Now()
	failures := cli.Failures{o.sendAll(ctx, producer, began)}
	failures.Add(producer.Close(closing))

	acked := o.acked.Load()
	if acked < o.sent {
		failures.Add(fmt.Errorf("%d of %d records were not acknowledged", o.sent-acked, o.sent))
	}
	average := float64(acked) / time.Since(began).Seconds()
	lost := o.emit(&header{Name: "shutdown_complete"}, &toolData{named("tool_data"), o.sent, acked, o.throughput, average})
	if !errors.Is(failures[0], lost) {
		failures.Add(lost)
	}
	return nil, failures.Err()
}

func (o *producerOptions) sendAll(ctx context.Context, producer *produce.Producer, began time.Time) error {
	if err := o.mark("startup_complete"); err != nil {
		return err
	}
	for o.sent != o.maxMessages && o.awaitTurn(ctx, began) {
		record := produce.Record{Topic: o.topic, Tag: uint64(o.sent)}
		record.Key, record.Value = o.content(o.sent)
		if o.createTime >= 0 {
			record.Timestamp = time.UnixMilli(o.createTime).Add(time.Since(began))
		}
		err := producer.Send(ctx, record, o.onOutcome)
		if err != nil && ctx.Err() != nil { // It was never sent.
			break
		}
		o.sent++
		if err != nil {
			o.onOutcome(produce.Result{Err: err, Tag: record.Tag})
		}
		if err := o.failure(); err != nil {
			return err
		}
	}
	if o.sent < o.maxMessages {
		return fmt.Errorf("only %d of %d records were sent: %w", o.sent, o.maxMessages, ctx.Err())
	}
	return nil
}

// awaitTurn reports false once ctx has ended.
func (o *producerOptions) awaitTurn(ctx context.Context, began time.Time) bool {
	if o.throughput > 0 {
		due := began.Add(time.Duration(float64(o.sent) / float64(o.throughput) * float64(time.Second)))
		if wait := time.Until(due); wait > 0 {
			return backoff.Sleep(ctx, wait)
		}
	}
	return ctx.Err() == nil
}

func (o *producerOptions) content(number int64) (key, value []byte) {
	if o.repeatingKeys > 0 {
		key = strconv.AppendInt(nil, number%o.repeatingKeys, 10)
	}
	if o.hasPrefix {
		value = fmt.Appendf(nil, "%d.", o.prefix)
	}
	return key, strconv.AppendInt(value, number, 10)
}

func (o *producerOptions) onOutcome(result produce.Result) {
	key, value := o.content(int64(result.Tag))
	if result.Err != nil {
		class := "class " + cmp.Or(errcode.Exception(result.Err), "org.apache.kafka.common.KafkaException")
		o.note(&sendError{named("producer_send_error"), o.topic, nullable(key), string(value), class, result.Err.Error()})
		return
	}
	o.acked.Add(1)
	o.note(&sendSuccess{
		header: named("producer_send_success"), Key: nullable(key), Value: string(value),
		Offset: result.Offset, partition: partition{result.Topic, result.Partition},
	})
}

type sendSuccess struct {
	header
	Key    *string `json:"key"`
	Value  string  `json:"value"`
	Offset int64   `json:"offset"`
	partition
}

type sendError struct {
	header
	Topic     string  `json:"topic"`
	Key       *string `json:"key"`
	Value     string  `json:"value"`
	Exception string  `json:"exception"`
	Message   string  `json:"message"`
}

type toolData struct {
	header
	Sent              int64   `json:"sent"`
	Acked             int64   `json:"acked"`
	TargetThroughput  int64   `json:"target_throughput"`
	AverageThroughput float64 `json:"avg_throughput"`
}
