package cli

import (
	"slices"
	"strconv"
	"strings"
	"time"
)

// Words splits a list with commas, without spaces or empty items.
func Words(list string) []string {
	return strings.FieldsFunc(list, func(c rune) bool { return c == ',' || c == ' ' })
}

// IDs reads a flag's list of broker or partition numbers, and sorts it.
func IDs(flag, list string) (ids []int32, err error) {
	for _, word := range Words(list) {
		id, err := strconv.ParseUint(word, 10, 31)
		if err != nil {
			return nil, Misusef("--%s takes numbers with commas between, and %q is not one", flag, word)
		}
		ids = append(ids, int32(id))
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// Choices reads a flag's list of words, each of which must be one of known, in any letter case.
func Choices[T ~string](flag, list string, known ...T) (chosen []T, err error) {
	if list == NoValue {
		return nil, nil
	}
	for _, word := range Words(list) {
		at := slices.IndexFunc(known, func(k T) bool { return strings.EqualFold(string(k), word) })
		if at < 0 {
			return nil, Misusef("--%s has %q, but may list only %v", flag, word, known)
		}
		chosen = append(chosen, known[at])
	}
	return chosen, nil
}

// Millis converts a flag's milliseconds. Java's Long.MAX_VALUE, which stands for "never", becomes a century.
func Millis(n int64) time.Duration {
	const century = 100 * 365 * 24 * time.Hour
	return time.Duration(min(n, century.Milliseconds())) * time.Millisecond
}
