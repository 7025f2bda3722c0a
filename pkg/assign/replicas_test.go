package assign_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/pkg/assign"
)

func ExampleReplicas_Validate() {
	replicas, _ := assign.ParseReplicas("3:1,2:4")
	fmt.Println(replicas.Validate([]int32{1, 2, 3}))
	// Output: partition 1 lists broker 4, but the live brokers are [1 2 3]
}

func TestValidateNamesThePartitionAndTheBroker(t *testing.T) {
	for want, replicas := range map[string]assign.Replicas{
		"no partitions":                         {},
		"partition 2 where partition 1":         {0: {1}, 2: {1}},
		"partition 1 has no replicas":           {0: {1}, 1: {}},
		"partition 1 lists broker 2 twice":      {0: {1, 2}, 1: {2, 2}},
		"partition 0 lists broker -1":           {0: {-1}},
		"partition 1 has different replication": {0: {1, 2}, 1: {3}},
	} {
		if err := replicas.Validate(nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for _, text := range []string{"", "1:,2", "1,,2", "1;2", "1:99999999999"} {
		if _, err := assign.ParseReplicas(text); err == nil || !strings.Contains(err.Error(), "is not a broker id") {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestValidAssignmentsParseAndValidate(t *testing.T) {
	brokers := []int32{0, 1, 2, 3, 1001}
	rapid.Check(t, func(t *rapid.T) {
		want := assign.Replicas{}
		factor := rapid.IntRange(1, 5).Draw(t, "factor")
		space := rapid.SampledFrom([]string{"", " "}).Draw(t, "space")
		var lists []string
		for partition := range rapid.Int32Range(1, 20).Draw(t, "partitions") {
			want[partition] = rapid.Permutation(brokers).Draw(t, "replicas")[:factor]
			list := strings.Trim(fmt.Sprint(want[partition]), "[]")
			lists = append(lists, strings.ReplaceAll(list, " ", space+":"+space))
		}
		got, err := assign.ParseReplicas(strings.Join(lists, ","+space))
		if err != nil || !reflect.DeepEqual(got, want) || got.Validate(brokers) != nil {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}
