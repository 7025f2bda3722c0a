// Package bytopic converts between a list of partitions and the form that requests have, which is by topic.
package bytopic

import (
	"maps"
	"slices"
)

// topicPartition has the fields of client.TopicPartition, which this layer may not import.
type topicPartition = struct {
	Topic     string
	Partition int32
}

// Group returns each topic's partition ids, in the order given.
func Group[P ~topicPartition](partitions []P) map[string][]int32 {
	grouped := map[string][]int32{}
	for _, partition := range partitions {
		tp := topicPartition(partition)
		grouped[tp.Topic] = append(grouped[tp.Topic], tp.Partition)
	}
	return grouped
}

// Flatten undoes [Group], and sorts by topic and id.
func Flatten[P ~topicPartition](grouped map[string][]int32) (partitions []P) {
	for _, topic := range slices.Sorted(maps.Keys(grouped)) {
		for _, id := range slices.Sorted(slices.Values(grouped[topic])) {
			partitions = append(partitions, P{topic, id})
		}
	}
	return partitions
}
