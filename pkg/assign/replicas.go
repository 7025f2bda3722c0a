// Package assign decides where replicas go, and which consumer of a group reads which partition. It does no I/O,
// and the same input always gives the same result.
package assign

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Replicas maps each partition of one topic to the brokers that hold it, the preferred leader first.
type Replicas map[int32][]int32

// ParseReplicas reads the form of kafka-topics' --replica-assignment, such as "3:1,2:3": commas part the
// partitions, which count from 0, and colons part the brokers.
func ParseReplicas(text string) (Replicas, error) {
	replicas := Replicas{}
	for partition, list := range strings.Split(strings.TrimRight(text, ", "), ",") {
		for word := range strings.SplitSeq(list, ":") {
			broker, err := strconv.ParseInt(strings.TrimSpace(word), 10, 32)
			if err != nil {
				return nil, fmt.Errorf("partition %d: %q is not a broker id", partition, strings.TrimSpace(word))
			}
			replicas[int32(partition)] = append(replicas[int32(partition)], int32(broker))
		}
	}
	return replicas, nil
}

// Validate checks that the partitions count from 0 without a gap, and that all have the same number of
// replicas, each on a different one of brokers. A nil brokers allows any id from 0 up.
func (r Replicas) Validate(brokers []int32) error {
	if len(r) == 0 {
		return errors.New("the assignment has no partitions")
	}
	for want, partition := range slices.Sorted(maps.Keys(r)) {
		if partition != int32(want) {
			return fmt.Errorf("the assignment has partition %d where partition %d should be: "+
				"they count from 0 without a gap", partition, want)
		}
		if err := r.validatePartition(partition, brokers); err != nil {
			return err
		}
	}
	return nil
}

func (r Replicas) validatePartition(partition int32, brokers []int32) error {
	replicas := r[partition]
	if len(replicas) == 0 {
		return fmt.Errorf("partition %d has no replicas", partition)
	}
	seen := make(map[int32]bool, len(replicas))
	for _, broker := range replicas {
		switch {
		case seen[broker]:
			return fmt.Errorf("partition %d lists broker %d twice: replica lists may not contain duplicate entries",
				partition, broker)
		case broker < 0:
			return fmt.Errorf("partition %d lists broker %d, but broker ids are not negative", partition, broker)
		case brokers != nil && !slices.Contains(brokers, broker):
			return fmt.Errorf("partition %d lists broker %d, but the live brokers are %v", partition, broker, brokers)
		}
		seen[broker] = true
	}
	if len(replicas) != len(r[0]) {
		return fmt.Errorf("partition %d has different replication factor: brokers %v, where partition 0 has %v",
			partition, replicas, r[0])
	}
	return nil
}
