package streamsgroups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func describeTopologies(ctx context.Context, a *admin.Admin, ids []string, listErr error) (output.Result, error) {
	result := topologies{Groups: []topology{}}
	failures := cli.Failures{listErr}
	for _, id := range ids {
		parts, err := a.DescribeTopology(ctx, id)
		t := topology{ID: id, Parts: output.Map(parts, partFrom), Error: output.ErrorText(err)}
		t.notStored = errors.Is(err, admin.ErrNoTopology)
		if t.notStored {
			err = cli.Shown(fmt.Errorf("%w; brokers need group.streams.topology.description.plugin.class for that", err))
		}
		failures.Add(err)
		result.Groups = append(result.Groups, t)
	}
	return result, failures.Err()
}

type topologies struct {
	Groups []topology `json:"groups"`
}

type topology struct {
	ID    string `json:"id"`
	Parts []part `json:"subtopologies"`
	Error string `json:"error,omitempty"`

	notStored bool
}

type part struct {
	ID          string `json:"id,omitempty"`
	GlobalStore bool   `json:"global_store"`
	Nodes       []node `json:"nodes"`
}

type node struct {
	Name         string   `json:"name"`
	Kind         string   `json:"kind"`
	Topics       []string `json:"topics,omitempty"`
	Stores       []string `json:"stores,omitempty"`
	Predecessors []string `json:"predecessors,omitempty"`
	Successors   []string `json:"successors,omitempty"`
}

func partFrom(found admin.TopologyPart) part {
	nodes := output.Map(found.Nodes, func(n admin.TopologyNode) node { return node(n) })
	return part{ID: found.ID, GlobalStore: found.ID == "", Nodes: nodes}
}

// Java prints what Topology#describe does in the application.
func (t topologies) Java(p *output.Printer) {
	for _, group := range t.Groups {
		if group.notStored {
			p.Printf("\nError: No topology description is stored for streams group '%s'.\n", group.ID)
		}
		if group.Error != "" {
			continue
		}
		p.Println("Topologies:")
		for i, part := range group.Parts {
			p.Println("   Sub-topology: " + cmp.Or(part.ID, fmt.Sprint(i, " for global store (will not generate tasks)")))
			for _, n := range part.Nodes {
				p.Println("    " + n.java())
			}
			p.Println("")
		}
		p.Println("")
	}
}

func (n node) java() string {
	next := "\n      --> " + cmp.Or(join(n.Successors), "none")
	previous := "\n      <-- " + cmp.Or(join(n.Predecessors), "none")
	switch n.Kind {
	case "Source":
		return fmt.Sprintf("Source: %s (topics: [%s])%s", n.Name, join(n.Topics), next)
	case "Sink":
		return fmt.Sprintf("Sink: %s (topic: %s)%s", n.Name, cmp.Or(join(n.Topics), "null"), previous)
	}
	return fmt.Sprintf("Processor: %s (stores: [%s])%s%s", n.Name, join(n.Stores), next, previous)
}

func join(names []string) string { return strings.Join(names, ", ") }

func (t topologies) Table(p *output.Printer) {
	table := output.NewTable("Group", "Subtopology", "Node", "Kind", "Topics and stores", "Next")
	for _, group := range t.Groups {
		for _, part := range group.Parts {
			for _, n := range part.Nodes {
				uses := cmp.Or(join(n.Topics), join(n.Stores))
				table.Add(group.ID, cmp.Or(part.ID, "global"), n.Name, n.Kind, uses, join(n.Successors))
			}
		}
	}
	p.Table(table)
}
