package reset

import (
	"github.com/kgo-cli/kgo/cmd/internal/anygroup"
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/offsetfile"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

type resets struct {
	Executed bool         `json:"executed"`
	Groups   []resetGroup `json:"groups"`

	kind              anygroup.Kind
	export, withGroup bool
	failures          cli.Failures
	// remarks are the lines that Java prints before its table.
	remarks []string
}

type resetGroup struct {
	ID         string           `json:"id"`
	Partitions []resetPartition `json:"partitions"`
	Error      string           `json:"error,omitempty"`
}

type resetPartition struct {
	Topic     string `json:"topic"`
	Partition *int32 `json:"partition"`
	OldOffset *int64 `json:"old_offset"`
	NewOffset *int64 `json:"new_offset"`
	Error     string `json:"error,omitempty"`
}

func resetGroupFrom(group admin.ResetGroup) resetGroup {
	partitions := output.Map(group.Partitions, func(p admin.ResetPartition) resetPartition {
		entry := resetPartition{
			Topic: p.Topic, Partition: output.Known(p.Partition),
			OldOffset: output.Known(p.From), Error: output.ErrorText(p.Err),
		}
		if p.Err == nil {
			entry.NewOffset = output.Known(p.To)
		}
		return entry
	})
	return resetGroup{ID: group.Group, Partitions: partitions, Error: output.ErrorText(group.Err)}
}

// fail keeps err, unless it is nil.
func (r *resets) fail(err error) {
	if err != nil {
		r.failures.Add(err)
		r.remarks = append(r.remarks, r.kind.JavaError(err))
	}
}

func (r resets) Java(p *output.Printer) {
	if r.export { // A remark would be a bad row.
		rows := output.Map(r.rows(), func(row resetRow) offsetfile.Row { return row.Row })
		p.Println(offsetfile.Format(rows, r.withGroup))
		return
	}
	for _, remark := range r.remarks {
		p.Println(remark)
	}
	p.Println("")
	if len(r.Groups) > 0 {
		p.Columns(r.table(false))
	}
}

func (r resets) Table(p *output.Printer) { p.Table(r.table(true)) }

type resetRow struct {
	offsetfile.Row
	old *int64
}

// rows has the partitions that got an offset.
func (r resets) rows() (rows []resetRow) {
	for _, group := range r.Groups {
		for _, p := range group.Partitions {
			if p.NewOffset != nil {
				tp := client.TopicPartition{Topic: p.Topic, Partition: *p.Partition}
				row := offsetfile.Row{Group: group.ID, TopicPartition: tp, Offset: *p.NewOffset}
				rows = append(rows, resetRow{Row: row, old: p.OldOffset})
			}
		}
	}
	return rows
}

func (r resets) table(withOld bool) *output.Table {
	group := func(r resetRow) string { return r.Group }
	topic := func(r resetRow) string { return r.Topic }
	offset := func(r resetRow) string { return output.Number(r.Offset) }
	streams := r.kind == anygroup.Streams // Its Java tool has other widths.
	return output.Tabulate(r.rows(),
		output.Fitted("GROUP", 15, group).If(!streams), output.Fixed("GROUP", 30, group).If(streams),
		output.Fitted("TOPIC", 15, topic).If(!streams), output.Fixed("TOPIC", 30, topic).If(streams),
		output.Fixed("PARTITION", 10, func(r resetRow) string { return output.Number(r.Partition) }),
		output.Fixed("OLD-OFFSET", 0, func(r resetRow) string { return output.IfKnown(r.old) }).If(withOld),
		output.Fixed("NEW-OFFSET", 0, offset).If(!streams), output.Fixed("NEW-OFFSET", 15, offset).If(streams),
	)
}
