package assign

import (
	"cmp"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"
)

func TestHeaviestFirstIsAShuffleAndAStableSort(t *testing.T) {
	for bits := range 51 {
		random := rand.New(rand.NewPCG(uint64(bits), 0))
		items := make([]item, 20*bits)
		for i := range items {
			items[i] = item{index: int32(i), weight: 1 + random.Int64N(1<<bits)}
		}
		var want []item
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(items)) {
			want = append(want, items[i])
		}
		slices.SortStableFunc(want, func(a, b item) int { return cmp.Compare(b.weight, a.weight) })
		if got := heaviestFirst(items, rand.New(rand.NewPCG(1, 2))); !slices.Equal(got, want) {
			t.Errorf("weights of %d bits are in the wrong order", bits)
		}
	}
}

func TestSortedPlacementsGathersScatteredTopicsInACopy(t *testing.T) {
	var given []Placement
	for _, n := range rand.New(rand.NewPCG(1, 2)).Perm(200) {
		given = append(given, Placement{Topic: strconv.Itoa(n % 13), Partition: int32(n)})
	}
	before := slices.Clone(given)
	want := slices.SortedFunc(slices.Values(given), func(a, b Placement) int {
		return cmp.Or(cmp.Compare(a.Topic, b.Topic), cmp.Compare(a.Partition, b.Partition))
	})
	if got := sortedPlacements(given); !reflect.DeepEqual(got, want) {
		t.Error(got)
	}
	if !reflect.DeepEqual(given, before) {
		t.Error("the input changed")
	}
}
