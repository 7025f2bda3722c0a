package perf

import (
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/pkg/admin"
)

// workloadOf is a load's workload for all shards and topics together.
func (m Mix) workloadOf(l Load) Workload {
	w := l.Workload
	w.Duration = m.Duration
	w.WarmupTime = m.WarmupTime
	w.Shard = m.Shard
	w.StartAt = m.StartAt
	w.OnProgress = nil
	w.Resolution = max((m.Duration/1000 + m.WarmupTime/1000).Round(time.Second), time.Second)
	if m.Duration < 10*time.Second {
		w.Resolution = max(m.Duration/10, time.Millisecond)
	}
	return w
}

// piece is what one worker does for one of a load's topics.
type piece struct {
	workload Workload
	// topic is to be made, unless it has no name.
	topic admin.NewTopic
	// share is that of the load's records.
	share float64
}

// piecesOf lines up the partitions of all a load's topics, and gives each shard an equal stretch of them.
func (m Mix) piecesOf(index int) (pieces []piece) {
	l := m.Loads[index]
	w := m.workloadOf(l)
	shards := int64(max(m.Shard.Count, 1))
	if w.Topic != "" {
		return []piece{{workload: w, share: 1 / float64(shards)}}
	}
	each := int64(l.Layout.Partitions)
	all := int64(max(l.Topics, 1)) * each
	end := all * int64(m.Shard.Index+1) / shards
	for from := all * int64(m.Shard.Index) / shards; from < end; {
		to := min((from/each+1)*each, end)
		p := piece{workload: w, topic: l.Layout, share: float64(to-from) / float64(all)}
		p.topic.Name = fmt.Sprintf("%s%d-%d-%d", m.Prefix, index, m.Shard.Index, len(pieces))
		p.topic.Partitions = int32(to - from)
		p.workload.Topic = p.topic.Name
		p.workload.Shard = Shard{}
		p.workload.Rate *= p.share
		p.workload.Seed += uint64(from)
		pieces = append(pieces, p)
		from = to
	}
	return pieces
}
