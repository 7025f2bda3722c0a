package output

import "github.com/kgo-cli/kgo/pkg/admin"

// PartitionOffsets is the document and the table of the commands that report an offset for each partition.
type PartitionOffsets struct {
	Partitions []PartitionOffset `json:"partitions"`
}

// PartitionOffset has a null Offset if the partition has no such place, or failed.
type PartitionOffset struct {
	Topic     string `json:"topic"`
	Partition int32  `json:"partition"`
	Offset    *int64 `json:"offset"`
	Error     string `json:"error,omitempty"`
}

// OffsetsOf converts results for a document or a table.
func OffsetsOf(results []admin.PartitionOffset) PartitionOffsets {
	return PartitionOffsets{Map(results, func(r admin.PartitionOffset) PartitionOffset {
		return PartitionOffset{Topic: r.Topic, Partition: r.Partition, Offset: Known(r.Offset), Error: ErrorText(r.Err)}
	})}
}

// Table implements half of Result.
func (o PartitionOffsets) Table(p *Printer) {
	table := NewTable("Topic", "Partition", "Offset")
	for _, entry := range o.Partitions {
		table.Add(entry.Topic, Number(entry.Partition), IfKnown(entry.Offset))
	}
	p.Table(table)
}
