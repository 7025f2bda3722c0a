package produce

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/segmentio/kafka-go"
)

// Partitioner chooses the partition of each record that names none. The producer makes one call at a time,
// with its lock held: a partitioner needs no lock of its own, must be quick, and must not call the producer.
type Partitioner interface {
	// Partition returns a number from 0 to below topic.Partitions. Any other fails the record.
	// It must not keep or change its arguments.
	Partition(topic Topic, key, value []byte) int32
	// Close is called once, when the producer closes.
	Close()
}

// Topic is what a [Partitioner] has to choose from.
type Topic struct {
	Name       string
	Partitions int32
	// Available lists the partitions that have a leader, in order. It may be empty.
	Available []int32
}

// nthAvailable counts round the available partitions, or round all of them if none is.
func (t Topic) nthAvailable(n uint64) int32 {
	if len(t.Available) == 0 {
		return int32(n % uint64(t.Partitions))
	}
	return t.Available[n%uint64(len(t.Available))]
}

// PartitionerFunc is a [Partitioner] that has nothing to close.
type PartitionerFunc func(topic Topic, key, value []byte) int32

// Partition calls f.
func (f PartitionerFunc) Partition(topic Topic, key, value []byte) int32 { return f(topic, key, value) }

// Close does nothing.
func (PartitionerFunc) Close() {}

// Classic is Java's default before Kafka 2.4: murmur2 for keys, and [RoundRobin] for null keys.
func Classic() Partitioner {
	forNullKeys := RoundRobin()
	return PartitionerFunc(func(topic Topic, key, value []byte) int32 {
		if key == nil {
			return forNullKeys.Partition(topic, key, value)
		}
		return PartitionForKey(key, topic.Partitions)
	})
}

// RoundRobin deals each topic's records out over its available partitions in turn, whatever their keys.
func RoundRobin() Partitioner {
	dealt := map[string]uint64{}
	return PartitionerFunc(func(topic Topic, _, _ []byte) int32 {
		n := dealt[topic.Name]
		dealt[topic.Name] = n + 1
		return topic.nthAvailable(n)
	})
}

// Random draws an available partition for each record, whatever its key.
func Random() Partitioner {
	return PartitionerFunc(func(topic Topic, _, _ []byte) int32 { return topic.nthAvailable(rand.Uint64()) })
}

// KeyRange keeps keys in byte order across partitions. Keys below boundaries[0], and null keys, go to
// partition 0; keys from boundaries[i] on go to partition i+1. The boundaries must ascend, and the topic
// needs one partition more than there are boundaries.
func KeyRange(boundaries ...[]byte) (Partitioner, error) {
	boundaries = slices.Clone(boundaries)
	for i := range boundaries {
		if i > 0 && bytes.Compare(boundaries[i-1], boundaries[i]) >= 0 {
			return nil, fmt.Errorf("key range boundary %q must come after %q in byte order",
				boundaries[i], boundaries[i-1])
		}
		boundaries[i] = bytes.Clone(boundaries[i])
	}
	return PartitionerFunc(func(_ Topic, key, _ []byte) int32 {
		return int32(sort.Search(len(boundaries), func(i int) bool { return bytes.Compare(key, boundaries[i]) < 0 }))
	}), nil
}

// FromBalancer adapts one of kafka-go's balancers. As in kafka-go, it is offered all partitions, so that a key
// keeps its partition while a leader is away.
func FromBalancer(balancer kafka.Balancer) Partitioner {
	var numbers []int
	return PartitionerFunc(func(topic Topic, key, value []byte) int32 {
		for len(numbers) < int(topic.Partitions) {
			numbers = append(numbers, len(numbers))
		}
		message := kafka.Message{Topic: topic.Name, Key: key, Value: value}
		return int32(balancer.Balance(message, numbers[:topic.Partitions]...))
	})
}
