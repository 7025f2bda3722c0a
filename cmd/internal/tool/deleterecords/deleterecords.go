// Package deleterecords is kgo delete-records, which stands in for kafka-delete-records.
package deleterecords

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/connect"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/jsonfile"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type options struct {
	cluster connect.Cluster
	file    string
	before  map[client.TopicPartition]int64
}

// New returns the command.
func New(env *cli.Env) *cobra.Command {
	o := &options{cluster: connect.Cluster{Env: env}}
	return cli.Command{
		Use:   "delete-records --offset-json-file FILE",
		Short: "Delete the records before given offsets (kafka-delete-records)",
		Example: `  echo '{"partitions":[{"topic":"orders","partition":0,"offset":1000}]}' |
    kgo delete-records --offset-json-file /dev/stdin`,
		Flags: func(flags *pflag.FlagSet) {
			flags.StringVar(&o.file, "offset-json-file", "",
				"`file` with each partition's first offset to keep, or -1 to keep nothing")
		},
		Rules:   func(rules *cli.Rules) { rules.Required("offset-json-file") },
		Cluster: &o.cluster,
		Action:  cli.Action{DryRun: cli.Validate, Destructive: true, Load: o.load, Admin: o.delete},
	}.Build(env)
}

type fileEntry struct {
	jsonfile.Partition
	Offset *int64
}

func (o *options) load(context.Context) (err error) {
	o.before, err = jsonfile.ReadPartitions(o.file, func(tp client.TopicPartition, entry fileEntry) (int64, error) {
		if entry.Offset == nil || *entry.Offset < admin.LatestOffset {
			return 0, fmt.Errorf(`%v needs an "offset" from 0 up, or -1 for all records`, tp)
		}
		return *entry.Offset, nil
	})
	return err
}

func (o *options) delete(ctx context.Context, a *admin.Admin) (output.Result, error) {
	items := output.Map(slices.SortedFunc(maps.Keys(o.before), client.TopicPartition.Compare), o.describe)
	if err := o.cluster.Confirm(ctx, "delete records in "+output.Count(len(items), "partition"), items...); err != nil {
		return nil, err
	}
	results := a.DeleteRecords(ctx, o.before)
	var failures cli.Failures
	for _, result := range results {
		failures.AddFor(result.String(), result.Err)
	}
	return deletion{PartitionOffsets: output.OffsetsOf(results), results: results}, failures.Err()
}

func (o *options) describe(tp client.TopicPartition) string {
	if o.before[tp] == admin.LatestOffset {
		return fmt.Sprintf("%v: all", tp)
	}
	return fmt.Sprintf("%v: before offset %d", tp, o.before[tp])
}

// deletion has where the logs now start.
type deletion struct {
	output.PartitionOffsets
	results []admin.PartitionOffset
}

func (d deletion) Java(p *output.Printer) {
	p.Println("Executing records delete operation\nRecords delete operation completed:")
	for _, result := range d.results {
		if result.Err == nil {
			p.Printf("partition: %v\tlow_watermark: %d\n", result.TopicPartition, result.Offset)
		} else {
			p.Printf("partition: %v\terror: %s\n", result.TopicPartition, output.Thrown(result.Err))
		}
	}
}
