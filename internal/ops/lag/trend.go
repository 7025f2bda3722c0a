package lag

import (
	"maps"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/internal/ops/rate"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Trend is how a group fares on one topic. A figure that is not known, as in the first sample, is nil.
type Trend struct {
	Group string `json:"group"`
	Topic string `json:"topic"`
	Lag   *int64 `json:"lag_records"`
	// In is the rate at which the log grows, and Out that at which the group commits.
	In  *float64 `json:"in_per_second"`
	Out *float64 `json:"out_per_second"`
	// CatchUp is also nil while the lag does not shrink.
	CatchUp *float64 `json:"catch_up_seconds"`
	// Stuck partitions have had records waiting, and no new commit, for a [rate.Window].
	Stuck []int32 `json:"stuck_partitions"`
}

// Tracker makes trends of one sample of groups after another. Its zero value is ready.
type Tracker struct {
	ends    rate.Meter[client.TopicPartition]
	commits rate.Meter[place]
	// waiting follows the commits only while they have a lag, so that a quiet time does not count as being stuck.
	waiting rate.Meter[place]
}

type place struct {
	group string
	client.TopicPartition
}

// Add takes a sample, and returns the trends by group and topic.
func (t *Tracker) Add(at time.Time, groups []admin.GroupProgress) []Trend {
	t.read(at, groups)
	trends := []Trend{}
	for _, group := range groups {
		byTopic := map[string][]admin.PartitionProgress{}
		for _, p := range group.Partitions {
			byTopic[p.Topic] = append(byTopic[p.Topic], p)
		}
		for _, topic := range slices.Sorted(maps.Keys(byTopic)) {
			trends = append(trends, t.trend(admin.GroupProgress{Group: group.Group, Partitions: byTopic[topic]}))
		}
	}
	return trends
}

func (t *Tracker) read(at time.Time, groups []admin.GroupProgress) {
	ends := map[client.TopicPartition]int64{}
	commits := map[place]int64{}
	waiting := map[place]int64{}
	for _, group := range groups {
		for _, p := range group.Partitions {
			if p.End >= 0 {
				ends[p.TopicPartition] = p.End
			}
			if p.Committed.Offset >= 0 {
				commits[place{group.ID, p.TopicPartition}] = p.Committed.Offset
			}
			if backlog, _ := (admin.GroupProgress{Partitions: []admin.PartitionProgress{p}}).Backlog(); backlog > 0 {
				waiting[place{group.ID, p.TopicPartition}] = p.Committed.Offset
			}
		}
	}
	t.ends.Read(at, ends)
	t.commits.Read(at, commits)
	t.waiting.Read(at, waiting)
}

// trend gets a group with its partitions of one topic.
func (t *Tracker) trend(group admin.GroupProgress) Trend {
	trend := Trend{Group: group.ID, Topic: group.Partitions[0].Topic, Stuck: []int32{}}
	var partitions []client.TopicPartition
	var committed []place
	for _, p := range group.Partitions {
		partitions = append(partitions, p.TopicPartition)
		if p.Committed.Offset >= 0 {
			committed = append(committed, place{group.ID, p.TopicPartition})
		}
		if t.waiting.Still(place{group.ID, p.TopicPartition}) >= rate.Window {
			trend.Stuck = append(trend.Stuck, p.Partition)
		}
	}
	slices.Sort(trend.Stuck)
	trend.In = t.ends.PerSecond(partitions...)
	trend.Out = t.commits.PerSecond(committed...)
	backlog, err := group.Backlog()
	if err != nil {
		return trend
	}
	trend.Lag = &backlog
	switch {
	case backlog == 0:
		trend.CatchUp = new(0.0)
	case trend.In != nil && trend.Out != nil && *trend.Out > *trend.In && len(trend.Stuck) == 0:
		trend.CatchUp = new(float64(backlog) / (*trend.Out - *trend.In))
	}
	return trend
}
