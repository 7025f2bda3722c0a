package cluster

import (
	"maps"
	"math"
	"slices"

	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Load is what one broker holds. Bytes is null if sizes are not known.
type Load struct {
	Replicas int64  `json:"replicas"`
	Leaders  int64  `json:"leaders"`
	Bytes    *int64 `json:"bytes"`
}

// Size is 0 if it is not known.
func (l Load) Size() int64 {
	if l.Bytes == nil {
		return 0
	}
	return *l.Bytes
}

// Loads is by broker, and counts preferred leaders. Every one of brokers is in it.
func Loads(placements []assign.Placement, brokers []int32, withSizes bool) map[int32]*Load {
	loads := map[int32]*Load{}
	of := func(id int32) *Load {
		if loads[id] == nil {
			if loads[id] = new(Load); withSizes {
				loads[id].Bytes = new(int64)
			}
		}
		return loads[id]
	}
	for _, id := range brokers {
		of(id)
	}
	for _, p := range placements {
		for i, id := range p.Replicas {
			load := of(id)
			if load.Replicas++; i == 0 {
				load.Leaders++
			}
			if withSizes {
				*load.Bytes += p.Bytes
			}
		}
	}
	return loads
}

// weigh lists the brokers, with the partitions that they lead now.
func (s *Snapshot) weigh(live []client.Broker) {
	known := map[int32]client.Broker{}
	for _, broker := range live {
		known[broker.ID] = broker
	}
	loads, leads := Loads(s.Placements(), slices.Collect(maps.Keys(known)), s.HasSizes()), map[int32]int64{}
	for _, p := range s.Partitions {
		if p.Leader != nil {
			leads[*p.Leader]++
		}
	}
	var replicas, leaders, bytes int64
	for id := range known {
		replicas, leaders, bytes = replicas+loads[id].Replicas, leaders+leads[id], bytes+loads[id].Size()
	}
	skew := func(part, total int64) float64 {
		if total == 0 {
			return 0
		}
		return math.Round(1000*(float64(part)*float64(len(live))/float64(total)-1)) / 10
	}
	for _, id := range slices.Sorted(maps.Keys(loads)) {
		broker := Broker{ID: id, Load: *loads[id], ReplicaSkew: skew(loads[id].Replicas, replicas), LeaderSkew: skew(leads[id], leaders)}
		if broker.Leaders = leads[id]; broker.Bytes != nil {
			broker.ByteSkew = new(skew(broker.Size(), bytes))
		}
		if found, isLive := known[id]; isLive {
			broker.Address, broker.Rack, broker.Live = found.Address(), found.Rack, true
		}
		s.Brokers = append(s.Brokers, broker)
	}
}
