package offsetfile

import (
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/pkg/client"
)

// Row is one offset of one group.
type Row struct {
	Group string
	client.TopicPartition
	Offset int64
}

// Format writes rows as Java's export does.
func Format(rows []Row, withGroup bool) string {
	var out strings.Builder
	for _, row := range rows {
		if withGroup {
			out.WriteString(cell(row.Group) + ",")
		}
		fmt.Fprintf(&out, "%s,%d,%d\n", cell(row.Topic), row.Partition, row.Offset)
	}
	return out.String()
}

// cell quotes where Java's export does, and keeps a spreadsheet from running the text as a formula.
func cell(text string) string {
	const longestBare = 24
	if isFormula(text) {
		text = "'" + text
	}
	if len(text) > longestBare || strings.ContainsFunc(text, func(c rune) bool { return c <= ',' }) {
		return `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	return text
}

// isFormula includes a formula that has apostrophes before it, so that the guard can always be taken off again.
func isFormula(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, "'"), "=+-@\t\r") == 0
}

func unguard(text string) string {
	if isFormula(text) {
		return strings.TrimPrefix(text, "'")
	}
	return text
}
