package output

import (
	"slices"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// narrowest is the least width that a column's cells are wrapped to. Any offset or size fits it.
const narrowest = 16

// fitted draws a grid in at most width columns, or as it is if that is 0. Nothing is cut off. It goes only as far as
// it must: a column that is the same in all rows becomes a line above, then titles and cells wrap, and at last each
// row becomes a paragraph.
func (g grid) fitted(width int) string {
	if width == 0 || frameWidth(columnWidths(g)) <= width {
		return g.draw()
	}
	if len(g) == 2 {
		return g.paragraphs()
	}
	same, rest := g.splitSame()
	widths := columnWidths(rest)
	shrink(widths, rest.leastWidths(width), width)
	shrink(widths, rest.leastWidths(narrowest), width)
	if frameWidth(widths) > width {
		return g.paragraphs()
	}
	for _, row := range rest {
		for i := range row {
			row[i] = Wrap(row[i], widths[i])
		}
	}
	return same.paragraphs() + rest.draw()
}

func columnWidths(g grid) []int {
	widths := make([]int, len(g[0]))
	for _, row := range g {
		for i, cell := range row {
			widths[i] = max(widths[i], twwidth.Width(cell))
		}
	}
	return widths
}

// frameWidth adds the lines and the spaces beside them.
func frameWidth(widths []int) int {
	total := 1
	for _, width := range widths {
		total += width + 3
	}
	return total
}

// leastWidths keeps whole each word of a title, and each cell up to a limit.
func (g grid) leastWidths(limit int) []int {
	least := make([]int, len(g[0]))
	for i, title := range g[0] {
		for _, word := range words(title) {
			least[i] = max(least[i], twwidth.Width(strings.TrimSpace(word)))
		}
		for _, row := range g[1:] {
			least[i] = max(least[i], min(twwidth.Width(row[i]), limit))
		}
	}
	return least
}

// shrink narrows the widest columns until the frame fits, or none can give any more.
func shrink(widths, least []int, width int) {
	for limit := min(slices.Max(widths), width); limit > 0 && frameWidth(widths) > width; limit-- {
		for i := range widths {
			if frameWidth(widths) > width {
				widths[i] = min(widths[i], max(limit, least[i]))
			}
		}
	}
}

// splitSame returns the columns that have one value in all rows, as a grid of one row, and the others.
func (g grid) splitSame() (same, rest grid) {
	same = make(grid, 2)
	rest = make(grid, len(g))
	for i, title := range g[0] {
		differs := func(row []string) bool { return row[i] != g[1][i] }
		isLastLeft := i == len(g[0])-1 && len(rest[0]) == 0
		if len(g) > 1 && !slices.ContainsFunc(g[1:], differs) && !isLastLeft {
			same[0] = append(same[0], title)
			same[1] = append(same[1], g[1][i])
			continue
		}
		for r, row := range g {
			rest[r] = append(rest[r], row[i])
		}
	}
	return same, rest
}

// paragraphs has a line for each cell. The terminal wraps a long one, which keeps it whole for copying.
func (g grid) paragraphs() string {
	longest := 0
	for _, title := range g[0] {
		longest = max(longest, len(title))
	}
	var paragraphs []string
	for _, row := range g[1:] {
		var text strings.Builder
		for i, cell := range row {
			line := g[0][i] + ":" + strings.Repeat(" ", longest-len(g[0][i])+1) + cell
			text.WriteString(strings.TrimRight(line, " ") + "\n")
		}
		paragraphs = append(paragraphs, text.String())
	}
	return strings.Join(paragraphs, "\n")
}

// words splits a text after each space and each mark that joins the parts of a name or a list.
func words(text string) (all []string) {
	for text != "" {
		end := strings.IndexAny(text, " ,;-") + 1
		if end == 0 {
			end = len(text)
		}
		all = append(all, text[:end])
		text = text[end:]
	}
	return all
}

// Wrap breaks lines between words, and inside one that is too long for a line. Without a width it breaks none.
func Wrap(text string, width int) string {
	if width < 1 {
		return text
	}
	var out strings.Builder
	used := 0
	for _, word := range words(text) {
		startsLine := used+twwidth.Width(strings.TrimRight(word, " ")) > width
		for _, c := range word {
			size := twwidth.Width(string(c))
			if c == ' ' && used >= width {
				continue
			}
			if used > 0 && (startsLine || used+size > width) {
				out.WriteByte('\n')
				used = 0
			}
			startsLine = false
			out.WriteRune(c)
			used += size
		}
	}
	return out.String()
}

// breakAtSpaces indents the lines that it adds. Unlike [Wrap], it keeps every name and path whole.
func breakAtSpaces(text string, width int) string {
	const indent = "  "
	var lines []string
	for paragraph := range strings.SplitSeq(text, "\n") {
		parts := strings.Split(paragraph, " ")
		line := parts[0]
		for _, word := range parts[1:] {
			if word != "" && twwidth.Width(line+" "+word) > width {
				lines = append(lines, line)
				line = indent + word
			} else {
				line += " " + word
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
