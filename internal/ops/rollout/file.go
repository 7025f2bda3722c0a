package rollout

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/internal/jsonfile"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

const anyDir = "any"

// File is a plan as kafka-reassign-partitions stores it.
type File struct {
	Version    int         `json:"version"`
	Partitions []FileEntry `json:"partitions"`
}

// FileEntry is one partition of a File.
type FileEntry struct {
	jsonfile.Partition
	Replicas []int32  `json:"replicas"`
	LogDirs  []string `json:"log_dirs"`
}

// FileOf takes the directories from disks, where it has them.
func FileOf(placements []assign.Placement, disks snapshot.Disks) File {
	file := File{Version: 1, Partitions: make([]FileEntry, len(placements))}
	for i, p := range placements {
		dirs := make([]string, len(p.Replicas))
		for j, id := range p.Replicas {
			dirs[j] = cmp.Or(disks.Logs[admin.Replica{TopicPartition: partitionOf(p), Broker: id}].Dir, anyDir)
		}
		name := jsonfile.Partition{Topic: p.Topic, Partition: &p.Partition}
		file.Partitions[i] = FileEntry{Partition: name, Replicas: p.Replicas, LogDirs: dirs}
	}
	return file
}

func partitionOf(p assign.Placement) client.TopicPartition {
	return client.TopicPartition{Topic: p.Topic, Partition: p.Partition}
}

// ReadPlan reads a File. A list of topics in its place is named as such.
func ReadPlan(path string) (Plan, error) {
	plan := Plan{Replicas: map[client.TopicPartition][]int32{}, Dirs: map[admin.Replica]string{}}
	var hasTopics bool
	fields := jsonfile.Fields{"partitions": jsonfile.Partitions(plan.add), "topics": passOver().Noting(&hasTopics)}
	err := jsonfile.Read(path, fields, func() error {
		switch {
		case len(plan.Replicas) > 0:
			return nil
		case hasTopics:
			return errors.New("this is a list of topics, which --generate makes a plan from, and not a plan")
		default:
			return jsonfile.ErrNoPartitions
		}
	})
	return plan, err
}

// passOver reads the list that belongs in the other kind of file.
func passOver() jsonfile.Field {
	return jsonfile.List(func(entry struct{ Topic string }) error {
		if entry.Topic == "" {
			return errors.New(`an entry lacks its "topic"`)
		}
		return nil
	})
}

func (p Plan) add(tp client.TopicPartition, entry FileEntry) error {
	distinct := slices.Compact(slices.Sorted(slices.Values(entry.Replicas)))
	switch {
	case len(distinct) == 0:
		return fmt.Errorf("%v: the replica list cannot be empty", tp)
	case len(distinct) < len(entry.Replicas):
		return fmt.Errorf("%v: replica lists may not contain duplicate entries", tp)
	case entry.LogDirs != nil && len(entry.LogDirs) != len(entry.Replicas):
		return fmt.Errorf("%v has %d replicas, but %d log_dirs", tp, len(entry.Replicas), len(entry.LogDirs))
	}
	p.Replicas[tp] = entry.Replicas
	for i, text := range entry.LogDirs {
		if dir := strings.TrimSpace(text); !strings.EqualFold(dir, anyDir) {
			p.Dirs[admin.Replica{TopicPartition: tp, Broker: entry.Replicas[i]}] = dir
		}
	}
	return nil
}

// ReadTopics reads the names in the file of --topics-to-move-json-file. A plan in its place is named as such.
func ReadTopics(path string) (names []string, err error) {
	malformed := errors.New(`it needs a list such as {"topics":[{"topic":"orders"}]}`)
	topics := jsonfile.List(func(entry struct{ Topic string }) error {
		if entry.Topic == "" {
			return malformed
		}
		names = append(names, entry.Topic)
		return nil
	})
	var hasPartitions bool
	fields := jsonfile.Fields{"topics": topics, "partitions": passOver().Noting(&hasPartitions)}
	err = jsonfile.Read(path, fields, func() error {
		switch {
		case len(names) > 0:
			return nil
		case hasPartitions:
			return errors.New("this is a plan, for --reassignment-json-file, and not a list of topics")
		default:
			return malformed
		}
	})
	return names, err
}
