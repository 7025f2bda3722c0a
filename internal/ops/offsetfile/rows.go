package offsetfile

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// rowReader returns rows as spreadsheets save them, without their padding.
type rowReader struct {
	csv    *csv.Reader
	budget *io.LimitedReader // of the row that is being read
	line   int
	// skipsRow is true until a first row such as sep=; has passed, by which Excel is told the separator.
	skipsRow bool
}

func newRowReader(text io.Reader) *rowReader {
	// An error of text comes again when the rest is read.
	start, _ := io.ReadAll(io.LimitReader(text, maxRowBytes))
	text = io.MultiReader(bytes.NewReader(start), text)
	if !bytes.Contains(start, []byte("\n")) && bytes.Contains(start, []byte("\r")) {
		text = returnsAsNewlines{text}
	}
	var firstLine []byte
	for line := range bytes.FieldsFuncSeq(start, func(c rune) bool { return c == '\r' || c == '\n' }) {
		if len(bytes.TrimSpace(line)) > 0 {
			firstLine = line
			break
		}
	}
	budget := &io.LimitedReader{R: text}
	r := &rowReader{csv: csv.NewReader(budget), budget: budget}
	r.csv.Comma = separatorOf(string(firstLine))
	if named := regexp.MustCompile(`(?i)^"?sep=([,;|\t])"?$`).FindSubmatch(firstLine); named != nil {
		r.csv.Comma = rune(named[1][0])
		r.skipsRow = true
	}
	r.csv.FieldsPerRecord = -1
	r.csv.TrimLeadingSpace = r.csv.Comma != '\t'
	return r
}

// returnsAsNewlines reads a file whose lines end in a lone CR, as Excel's "CSV (Macintosh)" does.
type returnsAsNewlines struct{ text io.Reader }

func (r returnsAsNewlines) Read(into []byte) (int, error) {
	n, err := r.text.Read(into)
	for i, c := range into[:n] {
		if c == '\r' {
			into[i] = '\n'
		}
	}
	return n, err
}

// separatorOf is the first separator that gives a line the three columns that every row has.
func separatorOf(line string) rune {
	for _, separator := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(line))
		reader.Comma = separator
		reader.TrimLeadingSpace = separator != '\t'
		if row, err := reader.Read(); err == nil && len(row) >= 3 {
			return separator
		}
	}
	return ','
}

func (r *rowReader) next() ([]string, error) {
	for {
		r.budget.N = maxRowBytes
		row, err := r.csv.Read()
		if r.budget.N == 0 {
			return nil, fmt.Errorf("the row after line %d is longer than the limit of %d KiB", r.line, maxRowBytes>>10)
		}
		if err != nil {
			return nil, err
		}
		r.line, _ = r.csv.FieldPos(0)
		for i := range row {
			row[i] = strings.TrimSpace(row[i])
		}
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		switch {
		case len(row) == 0:
		case r.skipsRow:
			r.skipsRow = false
		default:
			return row, nil
		}
	}
}
