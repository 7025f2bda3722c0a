// Package getoffsets is kgo get-offsets, which stands in for kafka-get-offsets.
package getoffsets

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type options struct {
	cluster connect.Cluster

	topic, partitions, topicPartitions, when string
	excludeInternal                          bool

	filter filter
	time   int64
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{cluster: connect.Cluster{Env: env}}
	return cli.Command{
		Use:   "get-offsets",
		Short: "Print where partitions start, end or reach a time (kafka-get-offsets)",
		Example: `  kgo get-offsets --topic orders
  kgo get-offsets --topic-partitions 'orders:0-3,audit.*' --time earliest
  kgo get-offsets --topic orders --time 2026-01-31T12:00`,
		Flags:   o.addFlags,
		Rules:   o.check,
		Cluster: &o.cluster,
		Action:  cli.Action{ReadOnly: true, Admin: o.list},
	}.Build(env)
}

func (o *options) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&o.topic, "topic", ".*", "`regex` for whole names of topics")
	flags.StringVar(&o.partitions, "partitions", "", "`numbers` of partitions, with commas (default: all)")
	flags.StringVar(&o.topicPartitions, "topic-partitions", "",
		"`list` of regex:partitions, such as a:0,b:2-5,c; a range excludes its end")
	flags.StringVar(&o.when, "time", "latest", "`when`: "+strings.Join(places(), ", ")+", milliseconds or a date")
	flags.BoolVar(&o.excludeInternal, "exclude-internal-topics", false, "leave out Kafka's own topics")
	o.cluster.AddFlags(flags)
	cli.OldNames(flags, "bootstrap-server", "broker-list")
}

func (o *options) check(rules *cli.Rules) {
	rules.Excludes("topic-partitions", "topic", "partitions")
	var err error
	o.time, err = parseTime(o.when)
	rules.Refuse("", err)
	if o.topicPartitions != "" {
		o.filter, err = parseFilter(o.topicPartitions)
	} else {
		o.filter, err = newFilter(o.topic, o.partitions)
	}
	rules.Refuse("", err)
}

// places are the names of the times from -1 down.
func places() []string {
	return []string{"latest", "earliest", "max-timestamp", "earliest-local", "latest-tiered", "earliest-pending-upload"}
}

func parseTime(text string) (int64, error) {
	if at := slices.Index(places(), strings.ToLower(text)); at >= 0 {
		return admin.LatestOffset - int64(at), nil
	}
	if millis, err := strconv.ParseInt(text, 10, 64); err == nil && millis >= admin.EarliestPendingUploadOffset {
		return millis, nil
	}
	if at, err := javatime.ParseTime(text); err == nil {
		return max(at.UnixMilli(), 0), nil
	}
	return 0, fmt.Errorf("--time %s is not milliseconds, a date such as 2026-01-31T12:00, or one of %s",
		text, strings.Join(places(), ", "))
}

func (o *options) list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	partitions, err := o.filter.partitions(ctx, a, o.excludeInternal)
	if len(partitions) == 0 {
		return nil, err
	}
	results := a.ListOffsets(ctx, o.time, partitions...)
	var failures cli.Failures
	for _, result := range results {
		failures.AddFor(result.String(), result.Err)
	}
	failures.Add(err)
	return listing{PartitionOffsets: output.OffsetsOf(results), results: results}, failures.Err()
}

type listing struct {
	output.PartitionOffsets
	results []admin.PartitionOffset
}

// Java sorts by text, so that t-10 comes before t-2.
func (l listing) Java(p *output.Printer) {
	byText := func(a, b admin.PartitionOffset) int { return cmp.Compare(a.String(), b.String()) }
	for _, result := range slices.SortedFunc(slices.Values(l.results), byText) {
		if result.Offset >= 0 {
			p.Printf("%s:%d:%d\n", result.Topic, result.Partition, result.Offset)
		}
	}
}
