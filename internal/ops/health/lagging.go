package health

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/kgo-cli/kgo/internal/ops/rate"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// lagging lists the replicas that are out of sync, and meters their sizes and those of their leaders.
func (t *Tracker) lagging(cluster *snapshot.Snapshot, now time.Time) []LaggingReplica {
	var partitions []snapshot.Partition
	sizes := map[admin.Replica]int64{}
	for _, p := range cluster.Partitions {
		if len(snapshot.Without(p.Replicas, p.ISR)) == 0 {
			continue
		}
		partitions = append(partitions, p)
		for _, id := range slices.Concat(p.Replicas, p.Removing) {
			replica := admin.Replica{TopicPartition: p.ID(), Broker: id}
			if log, known := cluster.Disks.Logs[replica]; known {
				sizes[replica] = log.Bytes
			}
		}
	}
	t.sizes.Read(now, sizes)

	down := cluster.Unreachable()
	lagging := []LaggingReplica{}
	for _, p := range partitions {
		for _, id := range snapshot.Without(p.Replicas, p.ISR) {
			entry := LaggingReplica{Topic: p.Topic, Partition: p.Partition, Broker: id, State: "out-of-sync"}
			if slices.Contains(down, id) {
				entry.State = "down"
			} else if slices.Contains(p.Adding, id) {
				entry.State = "adding"
			}
			if p.Leader != nil {
				t.forecast(&entry, sizes, admin.Replica{TopicPartition: p.ID(), Broker: *p.Leader})
			}
			lagging = append(lagging, entry)
		}
	}
	slices.SortStableFunc(lagging, func(a, b LaggingReplica) int { return cmp.Compare(b.urgency(), a.urgency()) })
	return lagging
}

func (t *Tracker) forecast(entry *LaggingReplica, sizes map[admin.Replica]int64, leader admin.Replica) {
	follower := admin.Replica{TopicPartition: leader.TopicPartition, Broker: entry.Broker}
	leaderBytes, leaderKnown := sizes[leader]
	followerBytes, followerKnown := sizes[follower]
	if !leaderKnown || !followerKnown {
		return
	}
	behind := max(leaderBytes-followerBytes, 0)
	entry.BytesBehind = &behind
	entry.Stuck = t.sizes.Still(follower) >= rate.Window
	copying := t.sizes.PerSecond(follower)
	growing := t.sizes.PerSecond(leader)
	if copying != nil && growing != nil && *copying > *growing {
		entry.SecondsToCatchUp = new(math.Ceil(float64(behind) / (*copying - *growing)))
	}
}

func (r LaggingReplica) urgency() int64 {
	switch {
	case r.Stuck:
		return math.MaxInt64
	case r.BytesBehind == nil:
		return -1
	default:
		return *r.BytesBehind
	}
}
