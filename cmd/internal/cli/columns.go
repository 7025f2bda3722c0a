package cli

import (
	"strings"
	"unicode/utf16"
)

// Missing stands for an absent value in the Java tools' tables.
const Missing = "-"

// Column is one column of a Java tool's table.
type Column struct {
	Title string
	// Width is what cells are padded to. With Fit, it grows to that of the longest.
	Width int
	Fit   bool
}

// PrintColumns prints a header and rows as the Java tools do: padded on the right, with one space between.
func (e *Env) PrintColumns(columns []Column, rows [][]string) {
	titles, widths := Titles(columns), make([]int, len(columns))
	for i, column := range columns {
		widths[i] = column.Width
		for _, row := range rows {
			if column.Fit {
				widths[i] = max(widths[i], javaLength(row[i]))
			}
		}
	}
	for _, row := range append([][]string{titles}, rows...) {
		for i, cell := range row {
			if i > 0 {
				e.Print(" ")
			}
			e.Print(cell + strings.Repeat(" ", max(widths[i]-javaLength(cell), 0)))
		}
		e.Println("")
	}
}

// Titles returns the header of columns.
func Titles(columns []Column) []string {
	titles := make([]string, len(columns))
	for i, column := range columns {
		titles[i] = column.Title
	}
	return titles
}

func javaLength(text string) (units int) {
	for _, c := range text {
		units += utf16.RuneLen(c)
	}
	return units
}

// OrMissing is a number, or [Missing] for the protocol's -1.
func OrMissing[T int32 | int64](n T) string {
	if n < 0 {
		return Missing
	}
	return Number(n)
}
