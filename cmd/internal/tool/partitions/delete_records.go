package partitions

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type deletionDocument struct {
	Partitions []struct {
		cli.PartitionEntry
		Offset *int64
	}
}

func (d deletionDocument) offsets() (map[client.TopicPartition]int64, error) {
	entries, err := cli.ByPartition(d.Partitions)
	before := map[client.TopicPartition]int64{}
	for tp, entry := range entries {
		if entry.Offset == nil || *entry.Offset < admin.LatestOffset {
			return nil, fmt.Errorf(`%v needs an "offset" from 0 up, or -1 for all records`, tp)
		}
		before[tp] = *entry.Offset
	}
	return before, err
}

// NewDeleteRecords returns kgo delete-records.
func NewDeleteRecords(env *cli.Env) *cobra.Command {
	s := &cli.Session{Env: env}
	command := &cobra.Command{
		Use:     "delete-records --offset-json-file FILE",
		Short:   "Delete the records before given offsets (kafka-delete-records)",
		Example: `  echo '{"partitions":[{"topic":"orders","partition":0,"offset":1000}]}' | kgo delete-records --offset-json-file /dev/stdin`,
	}
	file := command.Flags().String("offset-json-file", "", "`file` with each partition's first offset to keep, or -1 to keep nothing")
	return s.Bind(command, func(rules *cli.Rules) { rules.Required("offset-json-file") }, func(ctx context.Context) error {
		before, err := cli.ReadJSON(*file, deletionDocument.offsets)
		if err = cmp.Or(err, s.Connect(ctx)); err != nil {
			return err
		}
		results := s.Admin.DeleteRecords(ctx, before)
		if s.Output == cli.Java {
			s.Println("Executing records delete operation\nRecords delete operation completed:")
			for _, r := range results {
				if r.Err == nil {
					s.Println(fmt.Sprintf("partition: %v\tlow_watermark: %d", r.TopicPartition, r.Offset))
				} else {
					s.Println(fmt.Sprintf("partition: %v\terror: %s", r.TopicPartition, cli.Thrown(r.Err)))
				}
			}
		}
		return printOffsets(s, results)
	})
}
