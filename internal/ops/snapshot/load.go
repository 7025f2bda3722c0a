package snapshot

import (
	"maps"
	"math"
	"slices"

	"github.com/kgo-cli/kgo/pkg/admin"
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

func newLoad(withSizes bool) Load {
	if withSizes {
		return Load{Bytes: new(int64)}
	}
	return Load{}
}

func (l *Load) addReplica(bytes int64, leads bool) {
	l.Replicas++
	if leads {
		l.Leaders++
	}
	if l.Bytes != nil {
		*l.Bytes += bytes
	}
}

// Loads is by broker, and counts preferred leaders. Every one of brokers is in it.
func Loads(placements []assign.Placement, brokers []int32, withSizes bool) map[int32]*Load {
	loads := map[int32]*Load{}
	for _, id := range brokers {
		loads[id] = new(newLoad(withSizes))
	}
	for _, p := range placements {
		for i, id := range p.Replicas {
			if loads[id] == nil {
				loads[id] = new(newLoad(withSizes))
			}
			loads[id].addReplica(p.Bytes, i == 0)
		}
	}
	return loads
}

// addBrokers lists the brokers, with what they hold and lead now.
func (s *Snapshot) addBrokers(live []client.Broker) {
	sized := s.HasSizes()
	brokers := map[int32]*Broker{}
	for _, b := range live {
		brokers[b.ID] = &Broker{ID: b.ID, Address: b.Address(), Rack: b.Rack, Live: true, Load: newLoad(sized)}
	}
	for _, p := range s.Partitions {
		for _, id := range slices.Concat(p.Replicas, p.Removing) {
			if brokers[id] == nil {
				brokers[id] = &Broker{ID: id, Load: newLoad(sized)}
			}
			bytes := p.Placement().Bytes
			if slices.Contains(p.Adding, id) {
				brokers[id].Adding++
				bytes = s.Disks.Logs[admin.Replica{TopicPartition: p.ID(), Broker: id}].Bytes
			}
			if slices.Contains(p.Removing, id) {
				brokers[id].Removing++
			}
			brokers[id].addReplica(bytes, p.Leader != nil && *p.Leader == id)
		}
	}

	var replicas, leaders, bytes int64
	for _, b := range live {
		replicas += brokers[b.ID].Replicas
		leaders += brokers[b.ID].Leaders
		bytes += brokers[b.ID].Size()
	}
	for _, id := range slices.Sorted(maps.Keys(brokers)) {
		broker := *brokers[id]
		broker.ReplicaSkew = skew(broker.Replicas, replicas, len(live))
		broker.LeaderSkew = skew(broker.Leaders, leaders, len(live))
		if sized {
			broker.ByteSkew = new(skew(broker.Size(), bytes, len(live)))
		}
		s.Brokers = append(s.Brokers, broker)
	}
}

// skew is the percentage by which part is above an even share of total, to one decimal.
func skew(part, total int64, brokers int) float64 {
	if total == 0 {
		return 0
	}
	return math.Round(1000*(float64(part)*float64(brokers)/float64(total)-1)) / 10
}
