package output

import (
	"strings"
	"unicode/utf16"
)

// Table is rows under a header. [Printer.Table] draws it for people, and [Printer.Columns] as the Java tools do.
type Table struct {
	headings []heading
	rows     [][]string
}

type heading struct {
	title string
	// In Java's layout cells are padded to width. With fit, that grows to the longest cell's.
	width int
	fit   bool
}

// NewTable returns a table without rows.
func NewTable(titles ...string) *Table {
	table := &Table{}
	for _, title := range titles {
		table.headings = append(table.headings, heading{title: title, width: len(title), fit: true})
	}
	return table
}

// Add appends a row, which has a cell for each column.
func (t *Table) Add(cells ...string) { t.rows = append(t.rows, cells) }

// Empty is true for a table without rows.
func (t *Table) Empty() bool { return len(t.rows) == 0 }

// Column is a column of one of the Java tools' tables, and how a row fills it.
type Column[Row any] struct {
	heading
	hidden bool
	cell   func(Row) string
}

// Fixed is a column that is padded to width. One without a title is only padding, which people are spared.
func Fixed[Row any](title string, width int, cell func(Row) string) Column[Row] {
	return Column[Row]{heading: heading{title: title, width: width}, cell: cell}
}

// Fitted is a column that is as wide as its longest cell, and at least as given.
func Fitted[Row any](title string, least int, cell func(Row) string) Column[Row] {
	return Column[Row]{heading: heading{title: title, width: least, fit: true}, cell: cell}
}

// If leaves the column out unless shown is true.
func (c Column[Row]) If(shown bool) Column[Row] {
	c.hidden = !shown
	return c
}

// Tabulate makes a table with a row for each item.
func Tabulate[Row any](rows []Row, columns ...Column[Row]) *Table {
	table := &Table{rows: make([][]string, len(rows))}
	for _, column := range columns {
		if column.hidden {
			continue
		}
		table.headings = append(table.headings, column.heading)
		for i, row := range rows {
			table.rows[i] = append(table.rows[i], column.cell(row))
		}
	}
	return table
}

func (t *Table) titles() []string {
	return Map(t.headings, func(h heading) string { return h.title })
}

// Columns prints a table as most Java tools do: padded on the right, with one space between.
func (p *Printer) Columns(t *Table) { p.ColumnsWith(t, " ", "") }

// ColumnsWith is [Printer.Columns] with another text between the cells, and one after the last.
func (p *Printer) ColumnsWith(t *Table, between, after string) {
	widths := make([]int, len(t.headings))
	for i, heading := range t.headings {
		widths[i] = heading.width
		if !heading.fit {
			continue
		}
		for _, row := range t.rows {
			widths[i] = max(widths[i], javaLength(row[i]))
		}
	}
	for _, row := range append([][]string{t.titles()}, t.rows...) {
		for i, cell := range row {
			if i > 0 {
				p.Print(between)
			}
			p.Print(cell)
			p.Print(strings.Repeat(" ", max(widths[i]-javaLength(cell), 0)))
		}
		p.Println(after)
	}
}

func javaLength(text string) (units int) {
	for _, c := range text {
		units += utf16.RuneLen(c)
	}
	return units
}
