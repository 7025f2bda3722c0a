package console

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/consume"
)

type consumeOptions struct {
	env     *cli.Env
	cluster cli.Cluster
	output  cli.Format

	topic, include, group       string
	partition                   int32
	offset, fromTime, untilTime string
	fromBeginning, untilEnd     bool
	maxMessages, timeoutMillis  int64
	skipOnError, systestEvents  bool

	formatterClass, formatterFile      string
	formatterPairs                     []string
	keyDeserializer, valueDeserializer string
}

// NewConsume returns kgo consume.
func NewConsume(env *cli.Env) *cobra.Command {
	o := &consumeOptions{env: env}
	command := &cobra.Command{
		Use:   "consume --topic NAME|--include REGEX",
		Short: "Print the records of topics (kafka-console-consumer)",
		Long: `Print the records of topics.

Formatter properties: print.timestamp, print.partition, print.offset, print.headers, print.key, print.value,
key.separator, line.separator, headers.separator, null.literal, key.deserializer, value.deserializer,
headers.deserializer.`,
		Example: `  kgo consume --topic orders --from-beginning --until-end
  kgo consume --topic orders --group audit --formatter-property print.key=true
  kgo consume --topic orders --from-time 2026-01-31T12:00 --until-time 2026-01-31T13:00 --output json`,
		Args: cli.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return o.run(command.Context(), command.Flags()) },
	}
	o.addFlags(command.Flags())
	return command
}

func (o *consumeOptions) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", "", "`name` of the topic to read")
	flags.StringVar(&o.include, "include", "", "read all topics whose whole name matches this `regex`")
	cli.OldNames(flags, "include", "whitelist")
	flags.StringVar(&o.group, "group", "", "join the group with this `id`, and commit what is printed")
	flags.Int32Var(&o.partition, "partition", 0, "read only the partition with this `number`")
	flags.StringVar(&o.offset, "offset", "", "`place` to start the partition at: earliest, latest or an offset")
	flags.BoolVar(&o.fromBeginning, "from-beginning", false, "start at the oldest records, unless the group has commits")
	flags.StringVar(&o.fromTime, "from-time", "", "start at this `time`, such as 2026-01-31T12:00:00; UTC unless it has a zone")
	flags.BoolVar(&o.untilEnd, "until-end", false, "stop where the partitions end at the start")
	flags.StringVar(&o.untilTime, "until-time", "", "stop each partition at its first record from this `time` on, or at its end")
	flags.Int64Var(&o.maxMessages, "max-messages", -1, "stop after this `number` of records")
	flags.Int64Var(&o.timeoutMillis, "timeout-ms", -1, "stop after this many `milliseconds` without a record")
	o.cluster.AddPropertyFlags(flags, cli.PropertyFlag{Name: "isolation-level", Key: "isolation.level", Value: "level"})

	flags.StringVar(&o.formatterClass, "formatter", "", "`class` of one of Kafka's formatters: Default, Logging, NoOp or OffsetsMessageFormatter")
	flags.StringArrayVar(&o.formatterPairs, "formatter-property", nil, "what to print, as `key=value`; may be repeated")
	cli.OldNames(flags, "formatter-property", "property")
	flags.StringVar(&o.formatterFile, "formatter-config", "", "`file` of formatter properties")
	flags.StringVar(&o.keyDeserializer, "key-deserializer", "", "`class` of one of Kafka's deserializers, for keys")
	flags.StringVar(&o.valueDeserializer, "value-deserializer", "", "`class` of one of Kafka's deserializers, for values")
	flags.BoolVar(&o.skipOnError, "skip-message-on-error", false, "report a record that cannot be formatted, and go on")
	flags.BoolVar(&o.systestEvents, "enable-systest-events", false, "print shutdown_complete at the end")
	cli.Obsolete(flags, "new-consumer")

	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
	cli.OldNames(flags, "command-config", "consumer.config")
	cli.OldNames(flags, "command-property", "consumer-property")
	o.output.AddFlag(flags)
}

func (o *consumeOptions) run(ctx context.Context, flags *pflag.FlagSet) error {
	rules := cli.NewRules(flags)
	rules.ExactlyOne("topic", "include")
	rules.Needs("partition", "topic")
	rules.Needs("offset", "partition")
	rules.AtMostOne("from-beginning", "offset", "from-time")
	rules.AtMostOne("until-end", "until-time")
	rules.Check(o.partition >= 0, "--partition must be 0 or more")
	if rules.Has("formatter", "formatter-property", "formatter-config", "key-deserializer", "value-deserializer") {
		rules.Check(o.output == "" || o.output == cli.Java, "--output json and table print whole records, and take no formatter or deserializer")
		o.output = cli.Java
	}
	if err := errors.Join(rules.Err(), o.output.Resolve(o.env)); err != nil {
		return err
	}
	format, err := o.formatter()
	if err != nil {
		return err
	}
	config, err := o.config(ctx)
	if err != nil {
		return err
	}
	rules.Check(config.Group == "" || !rules.Has("partition"), "--partition cannot be used with a group")
	rules.Check(config.Group == "" || o.fromTime == "", "--from-time cannot be used with a group, which starts at its commits; groups --reset-offsets moves those")
	if rules.Err() != nil {
		return rules.Err()
	}
	return o.receive(ctx, config, format, rules.Has("partition"))
}

func (o *consumeOptions) config(ctx context.Context) (config consume.Config, err error) {
	// Every poll ends in a write, so polls are larger than the library's.
	config, err = o.cluster.Consumer(ctx, o.env, client.Properties{"client.id": "console-consumer", "group.id": o.group, "max.poll.records": "2000"})
	if err != nil {
		return config, err
	}
	switch group, reset := config.Group, o.cluster.Given("auto.offset.reset"); {
	case o.group != "" && group != o.group:
		return config, cli.Usage(fmt.Errorf("--group is %q, but the property group.id is %q", o.group, group))
	case o.fromBeginning && reset != "" && !strings.EqualFold(reset, "earliest"):
		return config, cli.Usage(fmt.Errorf("--from-beginning contradicts auto.offset.reset=%s", reset))
	}

	if o.fromBeginning {
		config.Reset = consume.Beginning()
	}
	if o.untilEnd {
		config.Until = consume.End()
	}
	return config, errors.Join(readTime("from-time", o.fromTime, &config.Reset), readTime("until-time", o.untilTime, &config.Until))
}

func readTime(flag, text string, into *consume.Position) error {
	if text == "" {
		return nil
	}
	at, err := javatime.ParseTime(text)
	if err != nil {
		return cli.Usage(fmt.Errorf("--%s: %w", flag, err))
	}
	*into = consume.AtTime(at)
	return nil
}

func parseOffset(text string) (consume.Position, error) {
	switch offset, err := strconv.ParseInt(text, 10, 64); {
	case strings.EqualFold(text, "earliest"):
		return consume.Beginning(), nil
	case strings.EqualFold(text, "latest"):
		return consume.End(), nil
	case err == nil && offset >= 0:
		return consume.AtOffset(offset), nil
	default:
		return consume.Position{}, cli.Misuse("--offset must be earliest, latest, or a number from 0 up")
	}
}
