package topics

import (
	"cmp"
	"fmt"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/assign"
)

type assignmentDocument struct {
	Version    int               `json:"version"`
	Partitions []assignmentEntry `json:"partitions"`
}

type assignmentEntry struct {
	Topic     string  `json:"topic"`
	Partition int32   `json:"partition"`
	Replicas  []int32 `json:"replicas"`
}

// printAssignments is the output of a dry run. As JSON it is a reassignment plan.
func (o *options) printAssignments(results admin.Results, assignments map[string]assign.Replicas) (failure error) {
	document := assignmentDocument{1, []assignmentEntry{}}
	var rows [][]string
	for _, result := range results {
		if result.Err != nil {
			failure = cmp.Or(o.fail(result.Err), failure)
			continue
		}
		for id := range int32(len(assignments[result.Name])) {
			replicas := assignments[result.Name][id]
			document.Partitions = append(document.Partitions, assignmentEntry{result.Name, id, replicas})
			if rows = append(rows, []string{result.Name, cli.Number(id), cli.Numbers(replicas)}); o.output == cli.Java {
				o.env.Println(fmt.Sprintf("\tTopic: %s\tPartition: %d\tReplicas: %s", result.Name, id, cli.Numbers(replicas)))
			}
		}
	}
	switch o.output {
	case cli.JSON:
		cli.PrintJSON(o.env, document)
	case cli.Table:
		o.env.PrintTable([]string{"Topic", "Partition", "Replicas"}, rows)
	}
	return failure
}
