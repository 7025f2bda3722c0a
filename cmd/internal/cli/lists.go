package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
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
			return nil, Usage(fmt.Errorf("--%s takes numbers with commas between, and %q is not one", flag, word))
		}
		ids = append(ids, int32(id))
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

// Join prints items with a separator.
func Join[T fmt.Stringer](items []T, separator string) string {
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = item.String()
	}
	return strings.Join(words, separator)
}

// Plural is the ending of a noun for that many.
func Plural(count int) string {
	if count == 1 {
		return ""
	}
	return "s"
}
