package perf

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/kgo-cli/kgo/pkg/admin"
)

func TestShardsDivideALoadsPartitionsAndItsRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		topics := rapid.IntRange(1, 20).Draw(t, "topics")
		each := rapid.Int32Range(1, 20).Draw(t, "partitions")
		shards := rapid.IntRange(1, topics*int(each)).Draw(t, "shards")
		load := Load{Topics: topics, Layout: admin.NewTopic{Partitions: each}, Workload: Workload{Rate: 1000}}
		names := map[string]bool{}
		var partitions int
		var rate float64
		for index := range shards {
			pieces := Mix{Loads: []Load{load}, Duration: time.Second, Shard: Shard{Index: index, Count: shards}}.piecesOf(0)
			if len(pieces) == 0 {
				t.Fatalf("shard %d has nothing to do", index)
			}
			for _, p := range pieces {
				if names[p.topic.Name] || p.topic.Partitions < 1 || p.topic.Partitions > each {
					t.Fatalf("%+v", p.topic)
				}
				names[p.topic.Name] = true
				partitions += int(p.topic.Partitions)
				rate += p.workload.Rate
			}
		}
		if partitions != topics*int(each) || math.Abs(rate-1000) > 1e-6 {
			t.Fatalf("%d partitions at %v records a second", partitions, rate)
		}
	})
}
