package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/ops/rollout"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
	"github.com/kgo-cli/kgo/pkg/client"
)

// Snapshot is a cluster as plans need it, and the document of kgo cluster. See docs/formats.md.
type Snapshot struct {
	Version    int         `json:"version"`
	ClusterID  string      `json:"cluster_id"`
	Controller *int32      `json:"controller"`
	Healthy    bool        `json:"healthy"`
	Problems   []string    `json:"problems"`
	Brokers    []Broker    `json:"brokers"`
	Partitions []Partition `json:"partitions"`

	// Disks is empty in a snapshot from a file. DisksErr says why sizes are missing.
	Disks    rollout.Disks `json:"-"`
	DisksErr error         `json:"-"`
}

// Broker is one that is live, or that has replicas.
type Broker struct {
	ID      int32  `json:"id"`
	Address string `json:"address,omitempty"`
	Rack    string `json:"rack,omitempty"`
	Live    bool   `json:"live"`
	Load
	// The skews are how far the broker is above the mean of the live ones.
	ReplicaSkew float64  `json:"replica_skew_percent"`
	LeaderSkew  float64  `json:"leader_skew_percent"`
	ByteSkew    *float64 `json:"byte_skew_percent"`
}

// Partition has the replicas that it will have once any reassignment is over.
type Partition struct {
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	Internal  bool    `json:"internal,omitempty"`
	Leader    *int32  `json:"leader"`
	Replicas  []int32 `json:"replicas"`
	ISR       []int32 `json:"isr"`
	Bytes     *int64  `json:"bytes"`
	Problem   string  `json:"problem,omitempty"`
}

// Detail says how much more than the assignment to read.
type Detail struct{ Sizes, MinISR bool }

// Take describes the cluster. If some topics cannot be read, the rest comes with the error.
func Take(ctx context.Context, a *admin.Admin, detail Detail) (*Snapshot, error) {
	cluster, err := a.DescribeCluster(ctx)
	if err != nil {
		return nil, err
	}
	names, err := a.ListResources(ctx, admin.TopicResource)
	if err != nil {
		return nil, err
	}
	s := &Snapshot{Version: 1, ClusterID: cluster.ID, Controller: cli.Known(cluster.Controller), Partitions: []Partition{}}
	if detail.Sizes {
		s.Disks, s.DisksErr = rollout.ReadDisks(ctx, a, cluster.BrokerIDs())
	}
	for _, topic := range a.DescribeTopics(ctx, admin.TopicQuery{Names: names, WithoutConfigs: !detail.MinISR}) {
		if !isGone(topic.Err) {
			err = errors.Join(err, topic.Err)
		}
		minISR := topic.MinISR()
		for _, p := range topic.Partitions {
			entry := Partition{topic.Name, p.ID, topic.Internal, cli.Known(p.Leader), nil, cli.List(p.ISR), nil, problemOf(p, minISR)}
			entry.Replicas = slices.DeleteFunc(slices.Clone(p.Replicas), func(id int32) bool { return slices.Contains(p.Removing, id) })
			if size, known := s.Disks.Sizes[client.TopicPartition{Topic: topic.Name, Partition: p.ID}]; known {
				entry.Bytes = &size
			}
			s.Partitions = append(s.Partitions, entry)
		}
	}
	s.weigh(cluster.Brokers)
	s.judge()
	return s, err
}

// Read loads what kgo cluster --output json saved.
func Read(path string) (*Snapshot, error) {
	return cli.ReadJSON(path, func(s Snapshot) (*Snapshot, error) {
		if len(s.Brokers) == 0 || s.Partitions == nil {
			return nil, errors.New("it is not what kgo cluster --output json prints: it lacks brokers or partitions")
		}
		for i, p := range s.Partitions {
			if p.Topic == "" || len(p.Replicas) == 0 {
				return nil, fmt.Errorf("entry %d of its partitions lacks a topic or replicas", i+1)
			}
		}
		return &s, nil
	})
}

// Placement is the partition as the planner takes it.
func (p Partition) Placement() assign.Placement {
	return assign.Placement{Topic: p.Topic, Partition: p.Partition, Replicas: p.Replicas, Bytes: *cmp.Or(p.Bytes, new(int64))}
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
