package lag_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/kgo-cli/kgo/internal/ops/lag"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// sample has a commit and an end for each partition.
func sample(offsets ...[2]int64) []admin.GroupProgress {
	var group admin.GroupProgress
	group.ID = "g"
	for i, pair := range offsets {
		group.Partitions = append(group.Partitions, admin.PartitionProgress{
			TopicPartition: client.TopicPartition{Topic: "t", Partition: int32(i)},
			Committed:      client.Offset{Offset: pair[0]}, End: pair[1],
		})
	}
	return []admin.GroupProgress{group}
}

func TestTrendsFollowTheOffsets(t *testing.T) {
	var tracker lag.Tracker
	for _, step := range []struct {
		what    string
		second  int64
		offsets [][2]int64
		want    string // the lag, the rates in and out, the time to catch up, and the stuck partitions
	}{
		{"one sample has no rates", 0, [][2]int64{{0, 1000}, {5, 5}}, "[1000,null,null,null,[]]"},
		{"catching up", 10, [][2]int64{{300, 1100}, {5, 5}}, "[800,10,30,40,[]]"},
		{"not stuck after a quiet spell", 20, [][2]int64{{600, 1200}, {5, 25}}, "[620,11,30,32.63157894736842,[]]"},
		{"it is once it has waited", 40, [][2]int64{{1200, 1400}, {5, 25}}, "[220,10,30,null,[1]]"},
		{"a reset starts the rate anew", 50, [][2]int64{{0, 1500}, {25, 25}}, "[1500,10,null,null,[]]"},
		{"done", 60, [][2]int64{{1600, 1600}, {25, 25}}, "[0,10,161,0,[]]"},
	} {
		trend := tracker.Add(time.Unix(step.second, 0), sample(step.offsets...))[0]
		got, _ := json.Marshal([]any{trend.Lag, trend.In, trend.Out, trend.CatchUp, trend.Stuck})
		if string(got) != step.want {
			t.Errorf("%s: got %s, want %s", step.what, got, step.want)
		}
	}
}
