// Package produce is kgo produce, which stands in for Kafka's console producer.
package produce

import (
	"strings"
	"unicode/utf8"

	"github.com/segmentio/kafka-go"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/records"
	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/internal/pipeline/format"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/produce"
)

type options struct {
	env      *cli.Env
	cluster  *connect.Cluster
	encoding records.Encoding

	topic, key, input, failedTo string
	headers                     []string
	partition                   int32
	readerClass, readerFile     string
	readerPairs                 []string
	sync, keepPartitions        bool

	// template is what the flags give every record.
	template produce.Record
	settings client.Properties // of the reader, once they are read
}

// New returns the command.
func New(env *cli.Env) *cobra.Command { return build(env, false) }

// NewAvro returns the command with the defaults of kafka-avro-console-producer. It is there for that name alone.
func NewAvro(env *cli.Env) *cobra.Command {
	command := build(env, true)
	command.Use = "avro-" + command.Use
	command.Hidden = true
	return command
}

func build(env *cli.Env, asConfluent bool) *cobra.Command {
	o := &options{
		env:      env,
		cluster:  &connect.Cluster{Env: env, OldConfigNames: []string{"producer.config"}},
		encoding: records.Encoding{Env: env},
	}
	o.encoding.AsConfluent = asConfluent
	return cli.Command{
		Use:   "produce --topic NAME",
		Short: "Send each line of the input as a record (kafka-console-producer)",
		Long: `Send each line of the input as a record.

Reader properties: parse.key, key.separator, parse.headers, headers.delimiter, headers.separator,
headers.key.separator, null.marker, ignore.error.`,
		Example: `  kgo produce --topic orders < orders.txt
  kgo produce --topic orders --encode value --dry-run < orders.jsonl
  echo paid | kgo produce --topic orders --key 4711 --header source=cli
  echo 'k1:v1' | kgo produce --topic orders --reader-property parse.key=true --reader-property key.separator=:
  kgo produce --topic copy --input json --keep-partitions --failed-to retry.jsonl < dump.jsonl`,
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: o.cluster,
		Action:  cli.Action{DryRun: cli.Validate, Run: o.run},
	}.Build(env)
}

func propertyFlags() []connect.PropertyFlag {
	return []connect.PropertyFlag{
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

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", "", "`name` of the topic to write")
	flags.StringVar(&o.key, "key", "", "give every record this `text` as its key")
	flags.StringArrayVar(&o.headers, "header", nil, "give every record this header, as `key=value`; may be repeated")
	flags.Int32Var(&o.partition, "partition", 0, "send every record to the partition with this `number`")
	flags.StringVar(&o.input, "input", "lines",
		"`format` of the input: lines, or json as consume --output json prints it")
	flags.BoolVar(&o.keepPartitions, "keep-partitions", false, "send each JSON record to the partition that it names")
	o.encoding.AddFlags(flags)
	flags.StringVar(&o.failedTo, "failed-to", "", "add the lines that were not acknowledged to this `file`")
	flags.BoolVar(&o.sync, "sync", false, "wait for each record before sending the next")
	flags.StringArrayVar(&o.readerPairs, "reader-property", nil, "how to split lines, as `key=value`; may be repeated")
	cli.OldNames(flags, "reader-property", "property")
	flags.StringVar(&o.readerFile, "reader-config", "", "`file` of reader properties")
	flags.StringVar(&o.readerClass, "line-reader", "",
		"`class` of the reader: Kafka's LineMessageReader or Confluent's AvroMessageReader")
	o.cluster.AddPropertyFlags(flags, propertyFlags()...)

	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
	cli.OldNames(flags, "bootstrap-server", "broker-list")
	cli.OldNames(flags, "command-property", "producer-property")
}

func (o *options) check(rules *cli.Rules) {
	rules.Required("topic")
	o.encoding.Check(rules)
	encodes := o.encoding.Parts() != pipeline.Parts{}
	if o.encoding.AsConfluent && !encodes && !rules.Has("line-reader") {
		rules.Set("line-reader", records.AvroReaderClass)
	}
	rules.Check(!encodes || !o.readsAvro(), "Confluent's reader takes its schemas from properties, and not from flags")
	o.input = strings.ToLower(o.input)
	rules.Check(o.input == "lines" || o.input == "json", "--input must be lines or json")
	rules.Check(o.input == "json" || !o.keepPartitions, "--keep-partitions needs --input json")
	rules.Check(o.input == "lines" || !rules.Has("reader-property", "reader-config", "line-reader"),
		"--input json takes no reader properties")
	rules.Check(o.readerClass == "" || o.readsAvro() || format.KafkaClass(o.readerClass) == "LineMessageReader",
		"--line-reader: Java classes cannot be loaded")
	rules.AtMostOne("partition", "keep-partitions")
	rules.Check(o.partition >= 0, "--partition must be 0 or more")

	o.template.Topic = o.topic
	if rules.Has("key") {
		o.template.Key = append([]byte{}, o.key...)
	}
	if rules.Has("partition") {
		o.template.Partition = &o.partition
	}
	for _, pair := range o.headers {
		key, value, found := strings.Cut(pair, "=")
		rules.Check(found && key != "", "--header takes key=value")
		rules.Check(utf8.ValidString(key), "--header has a key that is not UTF-8")
		o.template.Headers = append(o.template.Headers, kafka.Header{Key: key, Value: append([]byte{}, value...)})
	}
}

// readsAvro is true for the reader of kafka-avro-console-producer.
func (o *options) readsAvro() bool {
	return strings.TrimSpace(o.readerClass) == records.AvroReaderClass
}

// readsJSON is true if lines hold JSON, which may be longer than the record that it stands for.
func (o *options) readsJSON() bool {
	return o.input == "json" || o.encoding.Parts().Value || o.readsAvro()
}
