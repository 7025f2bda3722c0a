package assign

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
)

// sortedPlacements returns a copy that is sorted by topic and number. It groups by topic first, so that names are
// compared for each topic and not for each partition.
func sortedPlacements(placements []Placement) []Placement {
	sizes := map[string]int{}
	for _, p := range placements {
		sizes[p.Topic]++
	}
	sorted := slices.Clone(placements)
	groups := make(map[string][]Placement, len(sizes))
	start := 0
	for _, topic := range slices.Sorted(maps.Keys(sizes)) {
		groups[topic] = sorted[start:start] // Appending to a group fills its part of sorted.
		start += sizes[topic]
	}
	for _, p := range placements {
		groups[p.Topic] = append(groups[p.Topic], p)
	}
	for _, group := range groups {
		slices.SortFunc(group, func(a, b Placement) int { return cmp.Compare(a.Partition, b.Partition) })
	}
	return sorted
}

// heaviestFirst returns a copy of items by falling weight. Those of equal weight are shuffled, which makes any
// stretch of a broker's holdings a fair sample of its topics.
//
// It is a radix sort, whose time grows only as fast as the number of items.
func heaviestFirst(items []item, random *rand.Rand) []item {
	sorted := slices.Clone(items)
	random.Shuffle(len(sorted), func(i, j int) { sorted[i], sorted[j] = sorted[j], sorted[i] })

	var differing int64 // the bits that not all weights share
	for _, it := range items {
		differing |= it.weight ^ items[0].weight
	}
	if differing == 0 {
		return sorted
	}
	spare := make([]item, len(items))
	for shift := 0; differing>>shift != 0; shift += 8 {
		sortByWeightByte(spare, sorted, shift)
		sorted, spare = spare, sorted
	}
	return sorted
}

// sortByWeightByte copies src to dst, in falling order of the byte of the weight that begins at that bit. Items
// that have the same byte keep their order.
func sortByWeightByte(dst, src []item, shift int) {
	var counts, next [256]int
	for _, it := range src {
		counts[byte(it.weight>>shift)]++
	}
	for digit := 254; digit >= 0; digit-- {
		next[digit] = next[digit+1] + counts[digit+1]
	}
	for _, it := range src {
		digit := byte(it.weight >> shift)
		dst[next[digit]] = it
		next[digit]++
	}
}
