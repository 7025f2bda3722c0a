package output

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/tw"
)

// Table draws a table for people, no wider than the terminal.
func (p *Printer) Table(t *Table) { p.Print(t.grid().fitted(p.Width)) }

// String is the table as [Printer.Table] draws it where there is no terminal.
func (t *Table) String() string { return t.grid().draw() }

// grid is a table's text for people. Its first row is the header.
type grid [][]string

func (t *Table) grid() (g grid) {
	for _, row := range append([][]string{t.titles()}, t.rows...) {
		var cells []string
		for i, cell := range row {
			if t.headings[i].title != "" {
				cells = append(cells, Harmless(cell))
			}
		}
		g = append(g, cells)
	}
	return g
}

// Harmless quotes a text that has control characters, so that no name can drive the terminal.
func Harmless(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}

func (g grid) draw() string {
	var out strings.Builder
	writer := tablewriter.NewTable(&out,
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAlignment(tw.AlignLeft))
	writer.Header(slices.Clone(g[0]))
	for _, row := range g[1:] {
		_ = writer.Append(row) // Strings always convert.
	}
	_ = writer.Render() // A Builder takes every write.
	return out.String()
}
