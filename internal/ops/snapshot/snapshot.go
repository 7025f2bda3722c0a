// Package snapshot describes a whole cluster at one moment: its brokers, their load, its partitions and what is wrong.
// Plans are made from a snapshot, and kgo cluster prints one.
package snapshot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kgo-cli/kgo/internal/jsonfile"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Snapshot is a stored format: see docs/formats.md.
type Snapshot struct {
	Version    int         `json:"version"`
	ClusterID  string      `json:"cluster_id"`
	Controller *int32      `json:"controller"`
	Healthy    bool        `json:"healthy"`
	Problems   []string    `json:"problems"`
	Brokers    []Broker    `json:"brokers"`
	Partitions []Partition `json:"partitions"`
	// TopicsHidden is true if ACLs may have kept topics out of Partitions.
	TopicsHidden bool `json:"topics_hidden,omitempty"`

	// Disks is empty in a snapshot from a file. DisksErr says why sizes are missing.
	Disks    Disks `json:"-"`
	DisksErr error `json:"-"`

	silent map[int32]error
}

// Broker is one that is live, or that has replicas.
type Broker struct {
	ID      int32  `json:"id"`
	Address string `json:"address,omitempty"`
	Rack    string `json:"rack,omitempty"`
	Live    bool   `json:"live"`
	// Load is what it holds now, with the replicas that reassignments are Adding and Removing.
	Load
	Adding   int64 `json:"adding,omitempty"`
	Removing int64 `json:"removing,omitempty"`
	// The skews are how far the broker is above the mean of the live ones.
	ReplicaSkew float64  `json:"replica_skew_percent"`
	LeaderSkew  float64  `json:"leader_skew_percent"`
	ByteSkew    *float64 `json:"byte_skew_percent"`
}

// Partition has the Replicas that it will have once any reassignment is over: with Adding, and without Removing.
type Partition struct {
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	Internal  bool    `json:"internal,omitempty"`
	Leader    *int32  `json:"leader"`
	Replicas  []int32 `json:"replicas"`
	ISR       []int32 `json:"isr"`
	Adding    []int32 `json:"adding,omitempty"`
	Removing  []int32 `json:"removing,omitempty"`
	Bytes     *int64  `json:"bytes"`
	Problem   string  `json:"problem,omitempty"`
}

// Read loads what kgo cluster --output json saved.
func Read(path string) (*Snapshot, error) {
	s := &Snapshot{Version: 1}
	var hasPartitions bool
	partitions := jsonfile.List(func(p Partition) error {
		if p.Topic == "" || len(p.Replicas) == 0 {
			return fmt.Errorf("entry %d of its partitions lacks a topic or replicas", len(s.Partitions)+1)
		}
		s.Partitions = append(s.Partitions, p)
		return nil
	})
	listed := map[int32]bool{}
	fields := jsonfile.Fields{
		"cluster_id":    jsonfile.Value(&s.ClusterID),
		"topics_hidden": jsonfile.Value(&s.TopicsHidden),
		"partitions":    partitions.Noting(&hasPartitions),
		"brokers": jsonfile.List(func(b Broker) error {
			if listed[b.ID] {
				return fmt.Errorf("broker %d is listed twice", b.ID)
			}
			listed[b.ID] = true
			s.Brokers = append(s.Brokers, b)
			return nil
		}),
	}
	err := jsonfile.Read(path, fields, func() error {
		if len(s.Brokers) == 0 || !hasPartitions {
			return errors.New("it is not what kgo cluster --output json prints: it lacks brokers or partitions")
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// ID names the partition.
func (p Partition) ID() client.TopicPartition {
	return client.TopicPartition{Topic: p.Topic, Partition: p.Partition}
}

// Moving reports whether a reassignment is under way.
func (p Partition) Moving() bool { return len(p.Adding)+len(p.Removing) > 0 }

// Placement is the partition as the planner takes it.
func (p Partition) Placement() assign.Placement {
	placement := assign.Placement{Topic: p.Topic, Partition: p.Partition, Replicas: p.Replicas}
	if p.Bytes != nil {
		placement.Bytes = *p.Bytes
	}
	return placement
}

// Placements are all of the partitions.
func (s *Snapshot) Placements() []assign.Placement {
	placements := make([]assign.Placement, len(s.Partitions))
	for i, p := range s.Partitions {
		placements[i] = p.Placement()
	}
	return placements
}

// HasSizes is false if no partition's is known.
func (s *Snapshot) HasSizes() bool {
	return slices.ContainsFunc(s.Partitions, func(p Partition) bool { return p.Bytes != nil })
}

// Live returns the brokers that can take replicas.
func (s *Snapshot) Live() (brokers []assign.Broker) {
	for _, broker := range s.Brokers {
		if broker.Live {
			brokers = append(brokers, assign.Broker{ID: broker.ID, Rack: broker.Rack})
		}
	}
	return brokers
}

// Unreachable returns the brokers that are down, and those that are listed as live but did not answer.
func (s *Snapshot) Unreachable() (ids []int32) {
	for _, broker := range s.Brokers {
		if !broker.Live || s.silent[broker.ID] != nil {
			ids = append(ids, broker.ID)
		}
	}
	return ids
}

// Readable returns the partitions whose leaders can be asked. A request about any other would only be waited for.
func (s *Snapshot) Readable() (partitions []client.TopicPartition) {
	unreachable := s.Unreachable()
	for _, p := range s.Partitions {
		if p.Leader != nil && !slices.Contains(unreachable, *p.Leader) {
			partitions = append(partitions, p.ID())
		}
	}
	return partitions
}
