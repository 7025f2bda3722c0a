package copyjob

import (
	"encoding/json"
	"fmt"

	"github.com/kgo-cli/kgo/internal/ops/move"
	"github.com/kgo-cli/kgo/pkg/produce"
)

// DefaultProgressTopic is where jobs keep their state on the target. docs/moving.md describes its records.
const DefaultProgressTopic = "__kgo_copy"

// formatVersion is in every value.
const formatVersion = 1

// The partitions of the progress topic.
const (
	progressPartition int32 = iota
	// claimPartition is written outside transactions, so that one that a crash left open cannot hide a claim.
	claimPartition
	// mapPartition has the runs that no longer change. A start does not read them.
	mapPartition
	progressPartitions
)

type versioned struct {
	Version int `json:"version"`
}

// progressKey names a source partition on its way to one target. A topic that is created again has another key.
type progressKey struct {
	Job       string `json:"job"`
	Cluster   string `json:"cluster"`
	Topic     string `json:"topic"`
	TopicID   string `json:"topicId"`
	Partition int32  `json:"partition"`
	Target    string `json:"target"`
	TargetID  string `json:"targetId"`
}

type progressValue struct {
	versioned
	Filter        string `json:"filter"`
	Repartitioned bool   `json:"repartitioned"`
	move.Progress
	// TargetNext follows the last record written. Before the first, it is where the target ended.
	TargetNext int64 `json:"targetNext"`
	// Map names the partition's chunks, of which there are Chunks. Runs are the packed runs that follow them.
	Map    string `json:"map"`
	Chunks int    `json:"chunks"`
	Runs   []byte `json:"runs"`
}

type chunkKey struct {
	Job   string `json:"job"`
	Map   string `json:"map"`
	Chunk int    `json:"chunk"`
}

type chunkValue struct {
	versioned
	Runs []byte `json:"runs"`
}

type claimKey struct {
	Job string `json:"job"`
	// Owner is a transactional id.
	Owner string `json:"owner"`
}

type claimValue struct {
	versioned
	Cluster string `json:"cluster"`
	// Routes are "source>target".
	Routes []string `json:"routes"`
	share
}

// stateRecord encodes a record of the progress topic. A nil value makes it a tombstone.
func stateRecord[K, V any](topic string, partition int32, key K, value *V) produce.Record {
	r := produce.Record{Topic: topic, Partition: &partition}
	r.Key, _ = json.Marshal(key) // These types have nothing that cannot be encoded.
	if value != nil {
		r.Value, _ = json.Marshal(value)
	}
	return r
}

// decodeValue refuses a later version before it reads fields whose meaning may have changed.
func decodeValue[V any](data []byte) (value V, err error) {
	var head versioned
	if err := json.Unmarshal(data, &head); err != nil {
		return value, err
	}
	if head.Version != formatVersion {
		return value, fmt.Errorf("it has version %d, and this kgo reads version %d", head.Version, formatVersion)
	}
	err = json.Unmarshal(data, &value)
	return value, err
}
