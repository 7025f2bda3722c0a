// Package partitions is the small commands on partitions and their logs: get-offsets, delete-records, log-dirs and
// leader-election.
package partitions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/java/javatime"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type offsetsOptions struct {
	cli.Session
	topic, partitions, rules, time string
	excludeInternal                bool
}

// NewGetOffsets returns kgo get-offsets.
func NewGetOffsets(env *cli.Env) *cobra.Command {
	o := &offsetsOptions{Session: cli.Session{Env: env}}
	command := &cobra.Command{
		Use:   "get-offsets",
		Short: "Print where partitions start, end or reach a time (kafka-get-offsets)",
		Example: `  kgo get-offsets --topic orders
  kgo get-offsets --topic-partitions 'orders:0-3,audit.*' --time 2026-01-31T12:00`,
	}
	flags := command.Flags()
	flags.StringVar(&o.topic, "topic", ".*", "`regex` for whole names of topics")
	flags.StringVar(&o.partitions, "partitions", "", "`numbers` of partitions, with commas (default: all)")
	flags.StringVar(&o.rules, "topic-partitions", "", "`list` of regex:partitions, such as a:0,b:2-5,c; a range excludes its end")
	flags.StringVar(&o.time, "time", "latest", "`when`: latest, earliest, max-timestamp, earliest-local, latest-tiered, earliest-pending-upload, milliseconds or a date")
	flags.BoolVar(&o.excludeInternal, "exclude-internal-topics", false, "leave out Kafka's own topics")
	o.Bind(command, func(rules *cli.Rules) { rules.Excludes("topic-partitions", "topic", "partitions") }, o.run)
	cli.OldNames(flags, "bootstrap-server", "broker-list")
	return command
}

func parseTime(text string) (int64, error) {
	names := []string{"latest", "earliest", "max-timestamp", "earliest-local", "latest-tiered", "earliest-pending-upload"}
	if at := slices.Index(names, strings.ToLower(text)); at >= 0 {
		return admin.LatestOffset - int64(at), nil
	}
	if millis, err := strconv.ParseInt(text, 10, 64); err == nil && millis >= admin.EarliestPendingUploadOffset {
		return millis, nil
	}
	if at, err := javatime.ParseTime(text); err == nil {
		return max(at.UnixMilli(), 0), nil
	}
	return 0, cli.Usage(fmt.Errorf("--time %s is not milliseconds, a date such as 2026-01-31T12:00, or one of %s", text, strings.Join(names, ", ")))
}

func (o *offsetsOptions) run(ctx context.Context) error {
	time, timeErr := parseTime(o.time)
	filter, err := o.filter()
	if err = cmp.Or(timeErr, cli.Usage(err), o.Connect(ctx)); err != nil {
		return err
	}
	partitions, listErr := filter.selected(ctx, o.Admin, o.excludeInternal)
	if len(partitions) == 0 {
		return cmp.Or(listErr, errors.New("Could not match any topic-partitions with the specified filters")) //nolint:staticcheck // Java's words
	}

	results := o.Admin.ListOffsets(ctx, time, partitions...)
	if o.Output == cli.Java {
		for _, r := range slices.SortedFunc(slices.Values(results), func(a, b admin.PartitionOffset) int { return cmp.Compare(a.String(), b.String()) }) {
			if r.Offset >= 0 {
				o.Println(fmt.Sprintf("%s:%d:%d", r.Topic, r.Partition, r.Offset))
			}
		}
	}
	return cmp.Or(printOffsets(&o.Session, results), listErr)
}

type offsetsDocument struct {
	Partitions []offsetEntry `json:"partitions"`
}

type offsetEntry struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    *int64 `json:"offset"`
	Error     string `json:"error,omitempty"`
}

// printOffsets prints the table or the JSON, and in any format the failures.
func printOffsets(s *cli.Session, results []admin.PartitionOffset) error {
	var document offsetsDocument
	var rows [][]string
	var outcomes []admin.PartitionResult
	for _, r := range results {
		document.Partitions = append(document.Partitions, offsetEntry{r.Topic, r.Partition, cli.Known(r.Offset), cli.ErrorText(r.Err)})
		rows = append(rows, []string{r.Topic, cli.Number(r.Partition), cli.OrMissing(r.Offset)})
		outcomes = append(outcomes, admin.PartitionResult{TopicPartition: r.TopicPartition, Err: r.Err})
	}
	switch s.Output {
	case cli.JSON:
		cli.PrintJSON(s.Env, document)
	case cli.Table:
		s.PrintTable([]string{"Topic", "Partition", "Offset"}, rows)
	}
	return s.FailPartitions(outcomes)
}
