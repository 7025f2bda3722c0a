package admin

import (
	"context"
	"slices"
	"strconv"

	"github.com/kgo-cli/kgo/pkg/client"
)

// TopicListing names a topic.
type TopicListing struct {
	Name     string
	ID       client.TopicID
	Internal bool
}

// ListTopics returns every topic that the client may see, sorted by name. ACLs may hide topics without an error: see
// [Admin.CheckTopicsVisible].
func (a *Admin) ListTopics(ctx context.Context) ([]TopicListing, error) {
	metadata, err := a.metadata(ctx, client.MetadataQuery{AllTopics: true})
	listings := make([]TopicListing, len(metadata.Topics))
	for i, topic := range metadata.Topics {
		listings[i] = TopicListing{Name: topic.Name, ID: topic.ID, Internal: topic.Internal}
	}
	return listings, err
}

func (a *Admin) metadata(ctx context.Context, query client.MetadataQuery) (client.Metadata, error) {
	return retried(ctx, a, func(ctx context.Context) (client.Metadata, error) {
		return a.client.Metadata(ctx, query)
	})
}

// Topic describes a topic, or says in Err why it cannot.
type Topic struct {
	TopicListing
	Partitions []Partition // by id
	Configs    []Config    // all of them, in the broker's order
	// ConfigsErr says why Configs is empty on a service that has no DescribeConfigs. The rest is good then.
	ConfigsErr error
	Err        error
}

// Partition says where a partition lives.
type Partition struct {
	client.PartitionMetadata
	// Eligible replicas may lead without loss although they are out of sync, and LastKnownEligible ones were so
	// before an unclean shutdown. Both are nil if the cluster is too old to say.
	Eligible, LastKnownEligible []int32
	// Adding and Removing are empty unless a reassignment is under way. Replicas includes both.
	Adding, Removing []int32
}

// ReplicationFactor counts the replicas, without those that a reassignment is adding.
func (p Partition) ReplicationFactor() int {
	factor := 0
	for _, broker := range p.Replicas {
		if !slices.Contains(p.Adding, broker) {
			factor++
		}
	}
	return factor
}

// UnderReplicated reports whether fewer replicas are in sync than the replication factor.
func (p Partition) UnderReplicated() bool { return len(p.ISR) < p.ReplicationFactor() }

// MinISR is the topic's min.insync.replicas, or 1 if its Configs were not read.
func (t Topic) MinISR() int {
	n, err := strconv.Atoi(valueOf(t.Configs, "min.insync.replicas"))
	if err != nil {
		return 1
	}
	return n
}
