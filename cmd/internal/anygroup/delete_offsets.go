package anygroup

import (
	"context"
	"fmt"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// DeleteOffsets confirms the deletion of a consumer or streams group's commits, and has remove carry it out. topics
// says to the user where they are.
func (t *Tool) DeleteOffsets(
	ctx context.Context, group string, topics []string, remove func() ([]admin.PartitionResult, error),
) (output.Result, error) {
	if err := t.Cluster.Confirm(ctx, fmt.Sprintf("delete the commits of group %q in", group), topics...); err != nil {
		return nil, err
	}
	outcomes, err := remove()
	result := offsetDeletion{
		Group: group, Partitions: output.PartitionStatuses(outcomes, t.Env.Done("deleted")), outcomes: outcomes, err: err,
	}
	if err != nil {
		return result, cli.Shown(fmt.Errorf("group %q: %w", group, err))
	}
	var failures cli.Failures
	failures.AddPartitions(outcomes)
	return result, cli.Shown(failures.Err())
}

type offsetDeletion struct {
	Group      string                   `json:"group"`
	Partitions []output.PartitionStatus `json:"partitions"`

	outcomes []admin.PartitionResult
	err      error
}

func (d offsetDeletion) Java(p *output.Printer) {
	type row = admin.PartitionResult
	switch {
	case d.err != nil:
		p.Println("\nError: " + d.err.Error())
	case slices.ContainsFunc(d.outcomes, func(r row) bool { return r.Err != nil }):
		p.Println("\nError: Encountered some partition-level error, see the follow-up details.")
	default:
		p.Println("Request succeeded for deleting offsets from group " + d.Group + ".")
	}
	p.Println("")
	p.Columns(output.Tabulate(d.outcomes,
		output.Fitted("TOPIC", 15, func(r row) string { return r.Topic }),
		output.Fixed("PARTITION", 10, func(r row) string { return output.OrMissing(r.Partition) }),
		output.Fixed("STATUS", 15, func(r row) string {
			if r.Err != nil {
				return "Error: " + output.Thrown(r.Err)
			}
			return "Successful"
		}),
	))
}

func (d offsetDeletion) Table(p *output.Printer) { p.Table(output.StatusTable(d.Partitions)) }
