package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// ErrNoTopology is for a streams group whose topology the brokers have not stored. They store none unless they have
// group.streams.topology.description.plugin.class.
var ErrNoTopology = errors.New("no topology description is stored")

// TopologyPart is a subtopology of an application, or one of its global stores.
type TopologyPart struct {
	// ID is empty for a global store.
	ID    string
	Nodes []TopologyNode
}

// TopologyNode is one step that records take.
type TopologyNode struct {
	Name string
	// Kind is "Source", "Processor" or "Sink".
	Kind string
	// Topics are those of a source, or the one of a sink unless that chooses for each record. All lists are sorted.
	Topics, Stores           []string
	Predecessors, Successors []string
}

// DescribeTopology returns what a streams group's application does (KIP-1331). It needs Kafka 4.4.
func (a *Admin) DescribeTopology(ctx context.Context, group string) (parts []TopologyPart, err error) {
	const firstWithTopology, notStored = 1, 1
	request := wire.Kmsg{
		Request:    &kmsg.StreamsGroupDescribeRequest{Groups: []string{group}, IncludeTopologyDescription: true},
		MinVersion: firstWithTopology,
	}
	var found kmsg.StreamsGroupDescribeResponseGroup
	err = a.client.Retry(ctx, func(ctx context.Context) error {
		to := client.GroupCoordinator(group)
		reply, err := wire.CallKmsg[*kmsg.StreamsGroupDescribeResponse](ctx, a.transport(), to, request)
		if err != nil {
			return err
		}
		if len(reply.Groups) > 0 {
			found = reply.Groups[0]
		}
		return groupError(group, found.ErrorCode, wire.Text(found.ErrorMessage))
	})
	switch {
	case err != nil:
		return nil, err
	case found.TopologyDescriptionStatus == notStored:
		return nil, fmt.Errorf("streams group %q: %w", group, ErrNoTopology)
	case found.TopologyDescription == nil:
		return nil, fmt.Errorf("streams group %q: the broker could not get its topology, and its log says why", group)
	}
	for _, subtopology := range found.TopologyDescription.Subtopologies {
		parts = append(parts, TopologyPart{ID: subtopology.SubtopologyID, Nodes: nodesFrom(subtopology.Nodes...)})
	}
	for _, store := range found.TopologyDescription.GlobalStores {
		parts = append(parts, TopologyPart{Nodes: nodesFrom(store.Source, store.Processor)})
	}
	return parts, nil
}

func nodesFrom(found ...kmsg.TopologyDescriptionNode) (nodes []TopologyNode) {
	predecessors := map[string][]string{}
	for _, node := range found {
		for _, successor := range node.Successors {
			predecessors[successor] = append(predecessors[successor], node.Name)
		}
	}
	sorted := func(names []string) []string { return slices.Sorted(slices.Values(names)) }
	kinds := map[int8]string{1: "Source", 2: "Processor", 3: "Sink"}
	for _, node := range found {
		topics := node.SourceTopics
		if node.SinkTopic != nil {
			topics = []string{*node.SinkTopic}
		}
		nodes = append(nodes, TopologyNode{
			Name: node.Name, Kind: kinds[node.NodeType], Topics: sorted(topics), Stores: sorted(node.Stores),
			Predecessors: sorted(predecessors[node.Name]), Successors: sorted(node.Successors),
		})
	}
	return nodes
}
