package admin

import (
	"maps"
	"slices"

	"github.com/kgo-cli/kgo/pkg/client"
)

func (s *Survey) mergeBrokers(views []client.Metadata) {
	brokers := map[int32]client.Broker{}
	listings := map[int32]int{}
	for _, view := range views {
		for _, broker := range view.Brokers {
			brokers[broker.ID] = broker
			listings[broker.ID]++
		}
	}
	s.Brokers = nil
	for _, id := range slices.Sorted(maps.Keys(brokers)) {
		if listings[id] == len(views) {
			s.Brokers = append(s.Brokers, brokers[id])
		} else {
			s.Disputed = append(s.Disputed, brokers[id])
		}
	}
}

func (s *Survey) mergeTopics(views []client.Metadata) {
	versions := map[string][]client.TopicMetadata{}
	for _, view := range views {
		for _, topic := range view.Topics {
			versions[topic.Name] = append(versions[topic.Name], topic)
		}
	}
	s.Unsettled = map[client.TopicPartition]bool{}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		s.Topics = append(s.Topics, s.mergeTopic(versions[name]))
	}
}

func (s *Survey) mergeTopic(versions []client.TopicMetadata) client.TopicMetadata {
	// The epochs of a topic that was made again start anew, so only the id that most views have counts.
	merged := versions[0]
	votes := map[client.TopicID]int{}
	for _, topic := range versions {
		if topic.Err != nil {
			continue
		}
		votes[topic.ID]++
		if merged.Err != nil || votes[topic.ID] > votes[merged.ID] {
			merged = topic
		}
	}
	merged.Partitions = nil
	for _, topic := range versions {
		if topic.ID != merged.ID {
			continue
		}
		for i, partition := range topic.Partitions {
			if i == len(merged.Partitions) {
				merged.Partitions = append(merged.Partitions, partition)
			} else {
				s.mergePartition(topic.Name, &merged.Partitions[i], partition)
			}
		}
	}
	return merged
}

func (s *Survey) mergePartition(topic string, merged *client.PartitionMetadata, other client.PartitionMetadata) {
	tp := client.TopicPartition{Topic: topic, Partition: other.ID}
	switch {
	case other.LeaderEpoch > merged.LeaderEpoch:
		*merged = other
		delete(s.Unsettled, tp)
	case other.LeaderEpoch == merged.LeaderEpoch:
		if !slices.Equal(other.Replicas, merged.Replicas) {
			s.Unsettled[tp] = true
		}
		// A broker shows no leader for a partition whose leader it does not list.
		if merged.Leader != client.NoLeader && (other.Leader == client.NoLeader || len(other.ISR) < len(merged.ISR)) {
			*merged = other
		}
	}
}
