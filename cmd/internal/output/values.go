package output

import (
	"fmt"
	"strconv"
	"strings"
)

// Missing stands for an absent value in a table.
const Missing = "-"

// Number is a whole number in decimal.
func Number[T ~int | ~int16 | ~int32 | ~int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// Numbers joins ids with commas.
func Numbers(ids []int32) string { return strings.Join(Map(ids, Number[int32]), ",") }

// OrMissing is a number, or [Missing] for the protocol's -1.
func OrMissing[T int32 | int64](n T) string { return IfKnown(Known(n)) }

// Known makes the protocol's -1 a JSON null.
func Known[T int32 | int64](n T) *T {
	if n < 0 {
		return nil
	}
	return &n
}

// IfKnown is a number, or [Missing] for a JSON null.
func IfKnown[T int32 | int64](n *T) string {
	if n == nil {
		return Missing
	}
	return Number(*n)
}

// List makes nil an empty list, which JSON would otherwise have as null.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Map converts each item. Like [List], it never returns nil.
func Map[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Join prints items with a separator.
func Join[T fmt.Stringer](items []T, separator string) string {
	return strings.Join(Map(items, T.String), separator)
}

// ErrorText is err's text for a JSON document, and empty for nil.
func ErrorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// Plural is the ending of a noun for that many.
func Plural(count int) string {
	if count == 1 {
		return ""
	}
	return "s"
}

// Bytes is a size for people.
func Bytes(n int64) string {
	if n < 1024 {
		return Number(n) + " B"
	}
	size := float64(n) / 1024
	units := []string{"KiB", "MiB", "GiB", "TiB", "PiB"}
	for size >= 1024 && len(units) > 1 {
		size /= 1024
		units = units[1:]
	}
	return fmt.Sprintf("%.1f %s", size, units[0])
}
