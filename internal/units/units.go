// Package units reads and writes the durations and sizes that stand for Kafka's plain milliseconds and bytes.
package units

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode"
)

type unit struct {
	name string
	size int64
}

// timeUnits are in milliseconds. Both lists go from large to small.
func timeUnits() []unit {
	const day = 24 * 3600_000
	return []unit{{"d", day}, {"h", 3600_000}, {"m", 60_000}, {"s", 1000}, {"ms", 1}}
}

func sizeUnits() []unit {
	return []unit{
		{"TiB", 1 << 40}, {"TB", 1e12}, {"GiB", 1 << 30}, {"GB", 1e9},
		{"MiB", 1 << 20}, {"MB", 1e6}, {"KiB", 1 << 10}, {"KB", 1e3}, {"B", 1},
	}
}

// ParseMillis reads a whole number of milliseconds, or a duration such as 7d, 1.5h or 1m30s.
func ParseMillis(text string) (int64, error) {
	if n, ok := parse(text, timeUnits()); ok {
		return n, nil
	}
	return 0, fmt.Errorf("%.40q is neither milliseconds nor a duration such as 500ms, 30s, 15m, 12h or 7d", text)
}

// ParseBytes reads a whole number of bytes, or a size such as 50MB (powers of 1000) or 1.5GiB (powers of 1024).
func ParseBytes(text string) (int64, error) {
	if n, ok := parse(text, sizeUnits()); ok {
		return n, nil
	}
	return 0, fmt.Errorf("%.40q is neither bytes nor a size such as 512KiB, 50MB or 1GiB", text)
}

// ParseDuration is [time.ParseDuration] with days.
func ParseDuration(text string) (time.Duration, error) {
	if duration, err := time.ParseDuration(text); err == nil {
		return duration, nil
	}
	millis, ok := parse(text, timeUnits())
	if !ok || !hasUnit(text) || millis > math.MaxInt64/int64(time.Millisecond) {
		return 0, fmt.Errorf("%.40q is not a duration such as 500ms, 30s, 15m, 12h or 7d", text)
	}
	return time.Duration(millis) * time.Millisecond, nil
}

func hasUnit(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

// maxLength keeps the arithmetic small. The largest number has 19 digits.
const maxLength = 64

// parse adds up amounts with their units. It is exact, and refuses a sum that is no whole number or too large.
func parse(text string, known []unit) (int64, bool) {
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	if text == "" || len(text) > maxLength {
		return 0, false
	}
	sum := new(big.Rat)
	for text != "" {
		var digits, name string
		digits, text = cutWhile(text, func(c rune) bool { return c >= '0' && c <= '9' || c == '.' })
		name, text = cutWhile(text, unicode.IsLetter)
		amount, isNumber := new(big.Rat).SetString(digits)
		size := sizeOf(name, known)
		if !isNumber || size == 0 {
			return 0, false
		}
		sum.Add(sum, amount.Mul(amount, big.NewRat(size, 1)))
	}
	return sum.Num().Int64(), sum.IsInt() && sum.Num().IsInt64()
}

func cutWhile(text string, belongs func(rune) bool) (head, rest string) {
	rest = strings.TrimLeftFunc(text, belongs)
	return text[:len(text)-len(rest)], strings.TrimSpace(rest)
}

// sizeOf takes any letter case, except that a lone M could be a month or a megabyte as well as a minute.
func sizeOf(name string, known []unit) int64 {
	for _, u := range known {
		if strings.EqualFold(u.name, name) && name != "M" {
			return u.size
		}
	}
	return 0
}

// FormatMillis writes n exactly, in the largest unit that divides it.
func FormatMillis(n int64) string { return format(n, timeUnits()) }

// FormatBytes writes n exactly, in the largest unit that divides it.
func FormatBytes(n int64) string { return format(n, sizeUnits()) }

func format(n int64, known []unit) string {
	for _, u := range known {
		if n > 0 && n%u.size == 0 {
			return strconv.FormatInt(n/u.size, 10) + u.name
		}
	}
	return strconv.FormatInt(n, 10)
}
