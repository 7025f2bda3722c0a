package assign_test

import (
	"fmt"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/pkg/assign"
)

// The expected tables are the worked examples of Kafka's design documents, without racks and with them (KIP-36).
func TestClassicPlacement(t *testing.T) {
	racked := []assign.Broker{
		{ID: 0, Rack: "rack1"}, {ID: 1, Rack: "rack3"}, {ID: 2, Rack: "rack3"},
		{ID: 3, Rack: "rack2"}, {ID: 4, Rack: "rack2"}, {ID: 5, Rack: "rack1"},
	}
	for _, c := range []struct {
		brokers []assign.Broker
		want    string
	}{
		{brokers: brokersIn(1, 5), want: "0:1:2,1:2:3,2:3:4,3:4:0,4:0:1,0:2:3,1:3:4,2:4:0,3:0:1,4:1:2"},
		{brokers: racked, want: "0:3:1,3:1:5,1:5:4,5:4:2,4:2:0,2:0:3,0:4:2,3:2:0,1:0:3,5:3:1,4:1:5,2:5:4"},
	} {
		want := must(assign.ParseReplicas(c.want))
		got := must(assign.NewPartitions{Count: int32(len(want)), Factor: 3}.Classic(c.brokers, 0, 0))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
	got := fmt.Sprint(must(assign.NewPartitions{First: 1, Count: 1, Factor: 2}.Classic(brokersIn(1, 5), 2, 3)))
	if got != "map[1:[3 2]]" {
		t.Error(got)
	}
}

func TestClassicPlacementIsValidAndUsesAllRacks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(1, 9).Draw(t, "brokers")
		racks, factor := rapid.IntRange(1, count).Draw(t, "racks"), rapid.IntRange(1, count).Draw(t, "factor")
		start, shift := rapid.IntRange(0, 20).Draw(t, "start"), rapid.IntRange(0, 20).Draw(t, "shift")
		replicas := must(assign.NewPartitions{Count: 30, Factor: factor}.Classic(brokersIn(racks, count), start, shift))
		for _, brokers := range replicas {
			used := map[int]bool{}
			for _, id := range brokers {
				used[int(id)%racks] = true
			}
			if err := replicas.Validate(nil); err != nil || len(used) != min(racks, factor) {
				t.Fatal(replicas, err)
			}
		}
	})
}

func TestBalancedPlacementEvensOutTopicAfterTopic(t *testing.T) {
	for seed := range uint64(200) {
		var existing []assign.Placement
		var replicas, leaders [3]int
		for count := int32(1); count <= 3; count++ {
			topic := assign.NewPartitions{Topic: fmt.Sprint(count), Count: count, Factor: 2}
			for id, brokers := range must(topic.Balanced(brokersIn(1, 3), existing, seed)) {
				existing = append(existing, assign.Placement{Topic: topic.Topic, Partition: id, Replicas: brokers})
				leaders[brokers[0]]++
				replicas[brokers[0]]++
				replicas[brokers[1]]++
			}
		}
		if replicas != [3]int{4, 4, 4} || leaders != [3]int{2, 2, 2} {
			t.Fatal(seed, existing)
		}
	}
}
