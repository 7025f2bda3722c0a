// Package console is kgo produce and kgo consume, which stand in for Kafka's console producer and consumer.
package console

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

type produceOptions struct {
	env     *cli.Env
	cluster cli.Cluster
	output  cli.Format

	topic, input, failedTo  string
	readerClass, readerFile string
	readerPairs             []string
	sync, keepPartitions    bool
}

// NewProduce returns kgo produce.
func NewProduce(env *cli.Env) *cobra.Command {
	o := &produceOptions{env: env}
	command := &cobra.Command{
		Use:   "produce --topic NAME",
		Short: "Send each line of the input as a record (kafka-console-producer)",
		Long: `Send each line of the input as a record.

Reader properties: parse.key, key.separator, parse.headers, headers.delimiter, headers.separator,
headers.key.separator, null.marker, ignore.error.`,
		Example: `  kgo produce --topic orders < orders.txt
  echo 'k1:v1' | kgo produce --topic orders --reader-property parse.key=true --reader-property key.separator=:
  kgo produce --topic copy --input json --keep-partitions --failed-to retry.jsonl < dump.jsonl`,
		Args: cli.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context(), command.Flags()) },
	}
	o.addFlags(command.Flags())
	return command
}

func producerFlags() []cli.PropertyFlag {
	return []cli.PropertyFlag{
		{Name: "compression-codec", Key: "compression.type", Value: "codec", Bare: "gzip"},
		{Name: "request-required-acks", Key: "acks", Value: "acks"},
		{Name: "batch-size", Key: "batch.size", Value: "bytes"},
		{Name: "max-partition-memory-bytes", Key: "batch.size", Value: "bytes"},
		{Name: "timeout", Key: "linger.ms", Value: "milliseconds"},
		{Name: "message-send-max-retries", Key: "retries", Value: "number"},
		{Name: "retry-backoff-ms", Key: "retry.backoff.ms", Value: "milliseconds"},
		{Name: "request-timeout-ms", Key: "request.timeout.ms", Value: "milliseconds"},
		{Name: "metadata-expiry-ms", Key: "metadata.max.age.ms", Value: "milliseconds"},
		{Name: "max-block-ms", Key: "max.block.ms", Value: "milliseconds"},
		{Name: "max-memory-bytes", Key: "buffer.memory", Value: "bytes"},
		{Name: "socket-buffer-size", Key: "send.buffer.bytes", Value: "bytes"},
	}
}

func (o *produceOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", "", "`name` of the topic to write")
	flags.StringVar(&o.input, "input", "lines", "`format` of the input: lines, or json as consume --output json prints it")
	flags.BoolVar(&o.keepPartitions, "keep-partitions", false, "send each JSON record to the partition that it names")
	flags.StringVar(&o.failedTo, "failed-to", "", "add the lines that were not acknowledged to this `file`")
	flags.BoolVar(&o.sync, "sync", false, "wait for each record before sending the next")
	flags.StringArrayVar(&o.readerPairs, "reader-property", nil, "how to split lines, as `key=value`; may be repeated")
	cli.OldNames(flags, "reader-property", "property")
	flags.StringVar(&o.readerFile, "reader-config", "", "`file` of reader properties")
	flags.StringVar(&o.readerClass, "line-reader", "", "`class` of the reader, which can only be Kafka's LineMessageReader")
	o.cluster.AddPropertyFlags(flags, producerFlags()...)

	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
	cli.OldNames(flags, "bootstrap-server", "broker-list")
	cli.OldNames(flags, "command-config", "producer.config")
	cli.OldNames(flags, "command-property", "producer-property")
	o.output.AddFlag(flags)
}

func (o *produceOptions) run(ctx context.Context, flags *pflag.FlagSet) error {
	rules := cli.NewRules(flags)
	rules.Required("topic")
	o.input = strings.ToLower(o.input)
	rules.Check(o.input == "lines" || o.input == "json", "--input must be lines or json")
	rules.Check(o.input == "json" || !o.keepPartitions, "--keep-partitions needs --input json")
	rules.Check(o.input == "lines" || !rules.Has("reader-property", "reader-config", "line-reader"), "--input json takes no reader properties")
	rules.Check(o.readerClass == "" || kafkaClass(o.readerClass) == "LineMessageReader", "--line-reader: Java classes cannot be loaded")
	if err := errors.Join(rules.Err(), o.output.Resolve(o.env)); err != nil {
		return err
	}
	parse, err := o.parser()
	if err != nil {
		return err
	}
	config, err := o.config(ctx)
	if err != nil {
		return err
	}
	return o.send(ctx, config, parse)
}

func (o *produceOptions) parser() (parser, error) {
	if o.input == "json" {
		return jsonParser(o.keepPartitions), nil
	}
	settings, err := cli.ReadSettings(o.readerFile, "reader-property", o.readerPairs)
	if err != nil {
		return nil, err
	}
	if topic := settings["topic"]; topic != "" {
		o.topic = topic
	}
	reader, err := newLineParser(settings)
	return reader.parse, cli.Usage(err)
}

func (o *produceOptions) config(ctx context.Context) (produce.Config, error) {
	config, err := o.cluster.Producer(ctx, o.env, client.Properties{"client.id": "console-producer"})
	if err == nil && o.cluster.Given("batch.size") == "" && !o.sync && !o.env.Interactive {
		config.BatchSize = roomyBatchSize(ctx, config, o.topic)
	}
	return config, err
}

// roomyBatchSize lets batches grow within what the topic accepts. If that cannot be read in a moment, the producer
// finds it out by splitting what is refused, which it can only do if brokers answer.
func roomyBatchSize(ctx context.Context, config produce.Config, topic string) int {
	roomy := min(512<<10, config.MaxRequestSize)
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	config.Client.Retries = 0
	if cluster, err := client.New(config.Client); err == nil {
		defer cluster.Close()
		settings := admin.New(cluster).DescribeTopics(ctx, admin.TopicQuery{Names: []string{topic}})[0].Configs
		if at := slices.IndexFunc(settings, func(c admin.Config) bool { return c.Name == "max.message.bytes" }); at >= 0 {
			if limit, err := strconv.Atoi(settings[at].Value); err == nil {
				return min(roomy, limit)
			}
		}
	}
	if config.Acks == produce.AcksNone {
		return config.BatchSize
	}
	return roomy
}

// kafkaClass returns the last part of the name of one of Kafka's own classes, which have often moved between packages.
// It is empty for another program's class.
func kafkaClass(name string) string {
	if name = strings.TrimSpace(name); strings.Contains(name, ".") && !strings.HasPrefix(name, "kafka.") && !strings.HasPrefix(name, "org.apache.kafka.") {
		return ""
	}
	return name[strings.LastIndexAny(name, ".$")+1:]
}
