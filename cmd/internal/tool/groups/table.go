package groups

import (
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
)

// field is a column, whether it is shown, and how a row fills it.
type field[Row any] struct {
	cli.Column
	shown bool
	cell  func(Row) string
}

func tabulate[Row any](rows []Row, fields []field[Row]) (columns []cli.Column, cells [][]string) {
	cells = make([][]string, len(rows))
	for _, field := range fields {
		if field.shown {
			columns = append(columns, field.Column)
			for i, row := range rows {
				cells[i] = append(cells[i], field.cell(row))
			}
		}
	}
	return columns, cells
}

func fixed(title string, width int) cli.Column { return cli.Column{Title: title, Width: width} }
func fitted(title string, least int) cli.Column {
	return cli.Column{Title: title, Width: least, Fit: true}
}

// printTable prints one of Java's tables for people, without the untitled columns that are only its padding.
func (o *options) printTable(columns []cli.Column, rows [][]string) {
	titles := slices.DeleteFunc(cli.Titles(columns), func(title string) bool { return title == "" })
	for i := range rows {
		rows[i] = rows[i][:len(titles)]
	}
	o.env.PrintTable(titles, rows)
}
