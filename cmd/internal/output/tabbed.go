package output

import "time"

// TabbedColumns prints a table as kafka-transactions and kafka-metadata-quorum do: a tab after each padded cell.
func (p *Printer) TabbedColumns(t *Table) { p.ColumnsWith(t, "\t", "\t") }

// Millis is a time in milliseconds since 1970, and a JSON null for the zero time.
func Millis(t time.Time) *int64 {
	if t.IsZero() {
		return nil
	}
	return new(t.UnixMilli())
}

// OrMinusOne is a number, or for a JSON null the protocol's -1, which some Java tools print.
func OrMinusOne[T int32 | int64](n *T) string {
	if n == nil {
		return "-1"
	}
	return Number(*n)
}
