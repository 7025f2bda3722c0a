package reassign

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/internal/ops/snapshot"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

const anyDir = "any"

// planDocument is either of the Java tool's two files, so that one given for the other can be named.
type planDocument struct {
	Version    int          `json:"version"`
	Partitions []planEntry  `json:"partitions"`
	Topics     []topicEntry `json:"topics,omitempty"`
}

type planEntry struct {
	cli.PartitionEntry
	Replicas []int32  `json:"replicas"`
	LogDirs  []string `json:"log_dirs"`
}

type topicEntry struct {
	Topic string `json:"topic"`
}

func newPlanDocument() planDocument { return planDocument{Version: 1, Partitions: []planEntry{}} }

// add takes the directories from disks, where it has them.
func (d *planDocument) add(tp client.TopicPartition, replicas []int32, disks snapshot.Disks) {
	dirs := make([]string, len(replicas))
	for i, id := range replicas {
		dirs[i] = cmp.Or(disks.Logs[admin.Replica{TopicPartition: tp, Broker: id}].Dir, anyDir)
	}
	d.Partitions = append(d.Partitions, planEntry{cli.PartitionEntry{Topic: tp.Topic, Partition: &tp.Partition}, replicas, dirs})
}

func (d planDocument) plan() (rollout.Plan, error) {
	plan := rollout.Plan{Replicas: map[client.TopicPartition][]int32{}, Dirs: map[admin.Replica]string{}}
	if d.Partitions == nil && d.Topics != nil {
		return plan, errors.New("this is a list of topics, which --generate makes a plan from, and not a plan")
	}
	entries, err := cli.ByPartition(d.Partitions)
	for tp, entry := range entries {
		switch distinct := slices.Compact(slices.Sorted(slices.Values(entry.Replicas))); {
		case len(distinct) == 0:
			return plan, fmt.Errorf("%v: the replica list cannot be empty", tp)
		case len(distinct) < len(entry.Replicas):
			return plan, fmt.Errorf("%v: replica lists may not contain duplicate entries", tp)
		case entry.LogDirs != nil && len(entry.LogDirs) != len(entry.Replicas):
			return plan, fmt.Errorf("%v has %d replicas, but %d log_dirs", tp, len(entry.Replicas), len(entry.LogDirs))
		}
		plan.Replicas[tp] = entry.Replicas
		for i, dir := range entry.LogDirs {
			if dir = strings.TrimSpace(dir); !strings.EqualFold(dir, anyDir) {
				plan.Dirs[admin.Replica{TopicPartition: tp, Broker: entry.Replicas[i]}] = dir
			}
		}
	}
	return plan, err
}

func (d planDocument) topics() (names []string, err error) {
	if len(d.Topics) == 0 && d.Partitions != nil {
		return nil, errors.New("this is a plan, for --reassignment-json-file, and not a list of topics")
	}
	for _, entry := range d.Topics {
		names = append(names, entry.Topic)
	}
	if len(names) == 0 || slices.Contains(names, "") {
		return nil, errors.New(`it needs a list such as {"topics":[{"topic":"orders"}]}`)
	}
	return names, nil
}
