package output

import (
	"fmt"
	"strconv"
	"strings"
	"time"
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
func IfKnown[T int32 | int64](n *T) string { return Optional(n, Number[T]) }

// Optional is a formatted value, or [Missing] for a JSON null.
func Optional[T any](value *T, format func(T) string) string {
	if value == nil {
		return Missing
	}
	return format(*value)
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

// Count is a number with its noun, such as "2 topics".
func Count(count int, noun string) string { return Number(count) + " " + noun + Plural(count) }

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

// Rate is a number of records in a second, for people.
func Rate(perSecond float64) string {
	if perSecond > 0 && perSecond < 10 {
		return fmt.Sprintf("%.1f", perSecond)
	}
	return fmt.Sprintf("%.0f", perSecond)
}

// Duration is a time for people, in its two largest units.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < 0:
		return "-" + Duration(d.Abs())
	case d >= day:
		return fmt.Sprintf("%dd%dh", d/day, d%day/time.Hour)
	case d >= time.Hour:
		return fmt.Sprintf("%dh%dm", d/time.Hour, d%time.Hour/time.Minute)
	case d >= 10*time.Second:
		return d.Truncate(time.Second).String()
	case d >= time.Second:
		return d.Truncate(100 * time.Millisecond).String()
	default:
		return d.Truncate(time.Millisecond).String()
	}
}
