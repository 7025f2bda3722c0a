package offsetfile

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"strings"
)

// rowReader returns rows as spreadsheets save them, without their padding.
type rowReader struct {
	csv    *csv.Reader
	budget *io.LimitedReader // of the row that is being read
	line   int
}

func newRowReader(text io.Reader) *rowReader {
	var start strings.Builder
	firstLines := bufio.NewScanner(io.TeeReader(io.LimitReader(text, maxRowBytes), &start))
	for firstLines.Scan() && strings.TrimSpace(firstLines.Text()) == "" {
		continue
	}
	// An error of text comes again when the rest is read.
	budget := &io.LimitedReader{R: io.MultiReader(strings.NewReader(start.String()), text)}
	reader := csv.NewReader(budget)
	reader.Comma = separatorOf(firstLines.Text())
	reader.FieldsPerRecord = -1
	reader.TrimLeadingSpace = reader.Comma != '\t'
	return &rowReader{csv: reader, budget: budget}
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
		if len(row) > 0 {
			return row, nil
		}
	}
}
