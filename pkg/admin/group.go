package admin

import "github.com/kgo-cli/kgo/pkg/client"

// GroupState is where a group stands in its life, in Kafka's words.
type GroupState string

// The states of consumer groups.
const (
	GroupStable              GroupState = "Stable"
	GroupEmpty               GroupState = "Empty"
	GroupDead                GroupState = "Dead"
	GroupPreparingRebalance  GroupState = "PreparingRebalance"
	GroupCompletingRebalance GroupState = "CompletingRebalance"
	GroupAssigning           GroupState = "Assigning"
	GroupReconciling         GroupState = "Reconciling"
)

// GroupType is the protocol by which members join.
type GroupType string

// The types of consumer groups.
const (
	ClassicGroup  GroupType = "Classic"
	ConsumerGroup GroupType = "Consumer" // KIP-848
)

// GroupListing names a consumer group. In a list, State is empty before Kafka 2.6.
type GroupListing struct {
	ID    string
	State GroupState
	Type  GroupType
}

// Group describes a consumer group, or says in Err why it cannot.
type Group struct {
	GroupListing
	Coordinator client.Broker
	Assignor    string
	// Epoch and TargetEpoch, that of the assignment being worked toward, are -1 in a classic group.
	Epoch, TargetEpoch int32
	Members            []Member
	Err                error
}

// Member is one consumer of a group.
type Member struct {
	ID         string
	InstanceID string // group.instance.id
	ClientID   string
	Host       string
	// Type differs from the group's while that is moving from one protocol to the other.
	Type GroupType
	// Epoch is -1, and Target empty, in a classic group.
	Epoch              int32
	Assignment, Target []client.TopicPartition // sorted
}
