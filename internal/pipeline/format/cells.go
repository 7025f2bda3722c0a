package format

import (
	"bytes"
	"strconv"
	"unicode"

	"github.com/kgo-cli/kgo/internal/pipeline"
	"github.com/kgo-cli/kgo/pkg/consume"
)

// CellTitles names the cells that [Cells] prints.
func CellTitles() []string {
	return []string{"Topic", "Partition", "Offset", "Time", "Key", "Value", "Headers"}
}

// Cells prints each record as a line of a table's cells, with tabs between. What is not printable is escaped, so a
// cell has no tab or line ending of its own, and cannot drive a terminal.
func Cells(decoded pipeline.Parts) pipeline.Formatter {
	return func(out []byte, r *consume.Record) ([]byte, error) {
		out = append(appendCell(out, []byte(r.Topic), true), '\t')
		out = append(strconv.AppendInt(out, int64(r.Partition), 10), '\t')
		out = append(strconv.AppendInt(out, r.Offset, 10), '\t')
		if r.Timestamp.IsZero() {
			out = append(out, '-')
		} else {
			out = r.Timestamp.UTC().AppendFormat(out, "2006-01-02T15:04:05.000Z")
		}
		out = appendCell(append(out, '\t'), r.Key, decoded.Key)
		out = appendCell(append(out, '\t'), r.Value, decoded.Value)
		out = append(out, '\t')
		for i, header := range r.Headers {
			if i > 0 {
				out = append(out, ' ')
			}
			out = appendCell(out, append([]byte{}, header.Key...), true)
			out = appendCell(append(out, '='), header.Value, false)
		}
		return append(out, '\n'), nil
	}
}

// appendCell quotes data, unless it may stand bare and is harmless so.
func appendCell(out, data []byte, mayBeBare bool) []byte {
	needsEscape := func(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }
	switch {
	case data == nil:
		return append(out, "null"...)
	case mayBeBare && !bytes.ContainsFunc(data, needsEscape):
		return append(out, data...)
	default:
		return strconv.AppendQuote(out, string(data))
	}
}
