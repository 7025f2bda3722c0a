package records

import (
	"bufio"
	"io"
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

const (
	// widestColumn bounds the padding that one long cell can cost all other rows.
	widestColumn = 120
	// narrowestColumn is the least that a column shrinks to for the sake of a terminal.
	narrowestColumn = 12
	// The offsets of later rows are larger than those of the first.
	offsetColumn, offsetWidth = 2, 10
)

// frame draws rows in columns of fixed widths. Nothing is cut off: on a terminal a cell that is too wide goes on in
// the next line, and elsewhere it pushes the rest of its row aside, which keeps each record on one line.
type frame struct {
	out    *bufio.Writer // keeps its first error
	widths []int
	wraps  bool
}

// newFrame draws the header, with widths that suit the first rows. The terminal's width is 0 if there is none.
func newFrame(out io.Writer, titles []string, first [][]string, terminal int) *frame {
	f := &frame{out: bufio.NewWriterSize(out, 64<<10), widths: make([]int, len(titles)), wraps: terminal > 0}
	f.widths[offsetColumn] = offsetWidth
	for _, row := range append([][]string{titles}, first...) {
		for i, cell := range row {
			_, width := fitting(cell, widestColumn)
			f.widths[i] = max(f.widths[i], width)
		}
	}
	for f.wraps && f.width() > terminal && slices.Max(f.widths) > narrowestColumn {
		f.widths[slices.Index(f.widths, slices.Max(f.widths))]--
	}
	f.rule("┌", "┬", "┐")
	f.row(slices.Clone(titles))
	f.rule("├", "┼", "┤")
	return f
}

func (f *frame) width() int {
	total := 1
	for _, width := range f.widths {
		total += width + 3
	}
	return total
}

func (f *frame) rule(left, between, right string) {
	var lines []string
	for _, width := range f.widths {
		lines = append(lines, strings.Repeat("─", width+2))
	}
	_, _ = f.out.WriteString(left + strings.Join(lines, between) + right + "\n")
}

// row uses up its cells.
func (f *frame) row(cells []string) {
	for more := true; more; {
		more = false
		for i, cell := range cells {
			size, width := fitting(cell, f.widths[i])
			if !f.wraps && size < len(cell) {
				size = len(cell)
				width = f.widths[i]
			}
			_, _ = f.out.WriteString("│ ")
			_, _ = f.out.WriteString(cell[:size])
			_, _ = f.out.WriteString(strings.Repeat(" ", f.widths[i]-width+1))
			cells[i] = cell[size:]
			more = more || cells[i] != ""
		}
		_, _ = f.out.WriteString("│\n")
	}
}

// fitting returns the size in bytes, and the width, of as much of text as fits in that many columns.
func fitting(text string, columns int) (size, width int) {
	for at, c := range text {
		next := 1
		if c > '~' {
			next = twwidth.Width(string(c))
		}
		if width+next > columns {
			return at, width
		}
		width += next
	}
	return len(text), width
}
