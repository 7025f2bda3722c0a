// Package consume is kgo consume, which stands in for Kafka's console consumer, and searches topics.
package consume

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/records"
	"github.com/kgo-cli/kgo/internal/java/topicpattern"
	"github.com/kgo-cli/kgo/internal/pipeline/format"
	"github.com/kgo-cli/kgo/pkg/consume"
)

type options struct {
	env       *cli.Env
	cluster   *connect.Cluster
	selection records.Selection
	decoding  records.Decoding
	display   records.Display

	topic, include, group, offset string
	dir, configFile               string
	partition                     int32
	last                          int64
	fromBeginning, untilEnd       bool
	follow, count, systestEvents  bool
	maxMessages, timeoutMillis    int64

	// What check makes of those.
	pattern               *topicpattern.Pattern // nil without --include
	start                 consume.Position      // of --offset
	onePartition, hasLast bool
	passingOver           []string // the flags given that keep records from the output

	// abort ends the reading from another goroutine.
	abort context.CancelCauseFunc
}

// New returns the command.
func New(env *cli.Env) *cobra.Command { return build(env, false) }

// NewAvro returns the command with the defaults of kafka-avro-console-consumer. It is there for that name alone.
func NewAvro(env *cli.Env) *cobra.Command {
	command := build(env, true)
	command.Use = "avro-" + command.Use
	command.Hidden = true
	return command
}

func build(env *cli.Env, asConfluent bool) *cobra.Command {
	o := &options{
		env:       env,
		cluster:   &connect.Cluster{Env: env, OldConfigNames: []string{"consumer.config"}},
		selection: records.Selection{Env: env},
		decoding:  records.Decoding{Env: env},
		display:   records.Display{Env: env},
	}
	o.decoding.AsConfluent = asConfluent
	return cli.Command{
		Use:   "consume --topic NAME|--include REGEX",
		Short: "Print or search the records of topics (kafka-console-consumer)",
		Long: `Print or search the records of topics.

--filter sees .key, .value, .headers, .topic, .partition, .offset and .timestamp (in milliseconds). A search that has
an end starts at the beginning, unless it is told where.

` + records.DisplayHelp,
		Example: `  kgo consume --topic orders --last 10
  kgo consume --topic orders --registry http://localhost:8081 --decode value --last 10
  kgo consume --topic orders --until-end --filter '.value.id == 4711'
  kgo consume --topic orders --from-time -15m --grep timeout --count
  kgo consume --topic orders --group audit --formatter-property print.key=true`,
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: o.cluster,
		Action:  cli.Action{ReadOnly: true, Run: o.run},
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", "", "`name` of the topic to read")
	flags.StringVar(&o.include, "include", "", "read all topics whose whole name matches this `regex`")
	cli.OldNames(flags, "include", "whitelist")
	flags.StringVar(&o.dir, "dir", "", "read the backup in this `folder`, and no cluster")
	flags.StringVar(&o.group, "group", "", "join the group with this `id`, and commit what is printed")
	flags.Int32Var(&o.partition, "partition", 0, "read only the partition with this `number`")
	flags.StringVar(&o.offset, "offset", "", "`place` to start the partition at: earliest, latest or an offset")
	flags.BoolVar(&o.fromBeginning, "from-beginning", false,
		"start at the oldest records, unless the group has commits")
	flags.Int64Var(&o.last, "last", 0, "read this `number` of records from the end of each partition, and stop")
	flags.BoolVar(&o.follow, "follow", false, "after --last, go on with new records")
	flags.BoolVar(&o.untilEnd, "until-end", false, "stop where the partitions end at the start")
	o.selection.AddFlags(flags)
	flags.Int64Var(&o.maxMessages, "max-messages", -1, "stop after this `number` of records, or of matches")
	flags.Int64Var(&o.timeoutMillis, "timeout-ms", -1, "stop after this many `milliseconds` without a record")
	o.cluster.AddPropertyFlags(flags,
		connect.PropertyFlag{Name: "isolation-level", Key: "isolation.level", Value: "level"})

	o.decoding.AddFlags(flags)
	flags.BoolVar(&o.count, "count", false, "print only the number of records, or of matches")
	o.display.AddFlags(flags)
	flags.BoolVar(&o.systestEvents, "enable-systest-events", false, "print shutdown_complete at the end")
	cli.Obsolete(flags, "new-consumer")

	o.cluster.AddFlags(flags)
	o.cluster.AddPropertyFlag(flags)
	cli.OldNames(flags, "command-property", "consumer-property")
}

func (o *options) check(rules *cli.Rules) {
	rules.ExactlyOne("topic", "include")
	rules.Needs("partition", "topic")
	rules.Needs("offset", "partition")
	rules.Needs("follow", "last")
	rules.AtMostOne("from-beginning", "offset", "from-time", "last")
	rules.AtMostOne("until-end", "until-time", "follow")
	rules.Excludes("count", o.display.Flags()...)
	rules.Check(o.partition >= 0, "--partition must be 0 or more")
	rules.Check(o.last >= 0, "--last must be 0 or more")
	rules.Excludes("dir", "group", "follow", "timeout-ms", "isolation-level")
	if o.decoding.AsConfluent && !rules.Has("formatter", "decode") {
		chooseAvro(rules)
	}
	o.selection.Check(rules)
	o.decoding.Check(rules)
	o.display.Check(rules)

	var err error
	if o.include != "" {
		o.pattern, err = topicpattern.Exact(o.include)
		rules.Refuse("", err)
	}
	o.start, err = parseOffset(o.offset)
	rules.Refuse("", err)
	o.onePartition = rules.Has("partition")
	o.hasLast = rules.Has("last")
	o.passingOver = rules.Given(append(records.FilterFlags(), "count", "last")...)
	o.configFile = rules.Value("command-config")

	// A count is printed at the end, so it needs one.
	impliesEnd := rules.Has("last", "dir") || o.count && !rules.Has("timeout-ms")
	o.untilEnd = o.untilEnd || impliesEnd && !rules.Has("until-time", "follow")
}

// chooseAvro is what kafka-avro-console-consumer does, or the nearest to it beside flags that only kgo has.
func chooseAvro(rules *cli.Rules) {
	if rules.Has("format", "count") || rules.Has("output") && rules.Value("output") != string(output.FormatJava) {
		rules.Set("decode", "value")
	} else {
		rules.Set("formatter", format.AvroClass)
	}
}

func parseOffset(text string) (consume.Position, error) {
	switch offset, err := strconv.ParseInt(text, 10, 64); {
	case text == "":
		return consume.Position{}, nil
	case strings.EqualFold(text, "earliest"):
		return consume.Beginning(), nil
	case strings.EqualFold(text, "latest"):
		return consume.End(), nil
	case err == nil && offset >= 0:
		return consume.AtOffset(offset), nil
	default:
		return consume.Position{}, errors.New("--offset must be earliest, latest, or a number from 0 up")
	}
}

// hasEnd is true if each partition is read to a place that is fixed at the start.
func (o *options) hasEnd() bool { return o.untilEnd || !o.selection.Until.IsZero() }

// searches is true if the command looks through records, rather than showing them all.
func (o *options) searches() bool { return o.count || o.selection.FilterText() != "" }
