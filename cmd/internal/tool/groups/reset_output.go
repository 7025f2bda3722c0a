package groups

import (
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type resetDocument struct {
	Executed bool         `json:"executed"`
	Groups   []resetGroup `json:"groups"`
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

type resetRow struct {
	group string
	admin.ResetPartition
}

func (o *options) printResets(groups []admin.ResetGroup) {
	var rows []resetRow
	document := resetDocument{o.reset.execute, []resetGroup{}}
	for _, group := range groups {
		entry := resetGroup{group.Group, []resetPartition{}, cli.ErrorText(group.Err)}
		for _, p := range group.Partitions {
			if p.Err == nil {
				rows = append(rows, resetRow{group.Group, p})
			} else {
				p.To = -1
			}
			entry.Partitions = append(entry.Partitions, resetPartition{p.Topic, cli.Known(p.Partition), cli.Known(p.From), cli.Known(p.To), cli.ErrorText(p.Err)})
		}
		document.Groups = append(document.Groups, entry)
	}
	columns, cells := tabulate(rows, []field[resetRow]{
		{fitted("GROUP", 15), true, func(r resetRow) string { return r.group }},
		{fitted("TOPIC", 15), true, func(r resetRow) string { return r.Topic }},
		{fixed("PARTITION", 10), true, func(r resetRow) string { return cli.Number(r.Partition) }},
		{fixed("OLD-OFFSET", 0), o.output == cli.Table, func(r resetRow) string { return cli.OrMissing(r.From) }},
		{fixed("NEW-OFFSET", 0), true, func(r resetRow) string { return cli.Number(r.To) }},
	})

	switch {
	case o.reset.export:
		o.env.Println(formatPlan(rows, o.soleGroup() == ""))
	case o.output == cli.JSON:
		cli.PrintJSON(o.env, document)
	case o.output == cli.Table:
		o.printTable(columns, cells)
	default:
		if o.env.Println(""); len(groups) > 0 {
			o.env.PrintColumns(columns, cells)
		}
	}
}
