// Package hashorder sorts as java.util.HashMap iterates.
package hashorder

import (
	"cmp"
	"slices"
	"unicode/utf16"
)

// Sorted returns items as a java.util.HashMap would iterate them, had they been put in one by one.
// The Java tools print some lists in that order, and scripts compare whole lines.
func Sorted[T any](items []T, key func(T) string) []T { return inBuckets(16, items, key) }

// SortedFitted is for a map that was made with room for just its keys, and filled from an ordinary one.
func SortedFitted(keys []string) []string {
	itself := func(key string) string { return key }
	return inBuckets(1, Sorted(keys, itself), itself)
}

func inBuckets[T any](buckets uint32, items []T, key func(T) string) []T {
	for len(items) > int(buckets*3/4) {
		buckets *= 2
	}
	bucket := func(item T) uint32 {
		var hash uint32
		for _, unit := range utf16.Encode([]rune(key(item))) {
			hash = 31*hash + uint32(unit)
		}
		return (hash ^ hash>>16) % buckets
	}
	return slices.SortedStableFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(bucket(a), bucket(b)) })
}
