package groups

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type deleteDocument struct {
	Groups []deletedGroup `json:"groups"`
}

type deletedGroup struct {
	ID string `json:"id"`
	cli.Status
}

func (o *options) delete(ctx context.Context) error {
	ids, listErr := o.selected(ctx)
	if len(ids) == 0 && listErr != nil {
		return o.fail(listErr)
	}
	var deleted, failed []string
	var rows [][]string
	document := deleteDocument{[]deletedGroup{}}
	results := o.admin.DeleteGroups(ctx, ids...)
	for _, result := range results {
		status := cli.StatusOf(result.Err, "deleted")
		document.Groups, rows = append(document.Groups, deletedGroup{result.Name, status}), append(rows, []string{result.Name, status.Status})
		if result.Err == nil {
			deleted = append(deleted, result.Name)
		} else {
			failed = append(failed, fmt.Sprintf("* Group '%s' could not be deleted due to: %s", result.Name, cli.Thrown(result.Err)))
		}
	}

	switch names := "'" + strings.Join(deleted, "', '") + "'"; {
	case o.output == cli.JSON:
		cli.PrintJSON(o.env, document)
	case o.output == cli.Table:
		o.env.PrintTable([]string{"Group", "Status"}, rows)
	case len(failed) == 0:
		o.env.Println("Deletion of requested consumer groups (" + names + ") was successful.")
	default:
		o.env.Println("\nError: Deletion of some consumer groups failed:\n" + strings.Join(failed, "\n"))
		if len(deleted) > 0 {
			o.env.Println("\nThese consumer groups were deleted successfully: " + names)
		}
	}
	failure := o.fail(listErr)
	for _, result := range results {
		failure = cmp.Or(o.env.Fail(result.Err, fmt.Sprintf("group %q", result.Name)), failure)
	}
	return failure
}

type deleteOffsetsDocument struct {
	Group      string                `json:"group"`
	Partitions []cli.PartitionStatus `json:"partitions"`
}

func (o *options) deleteOffsets(ctx context.Context) error {
	selection, err := parseSelection(o.topics)
	if err != nil {
		return err
	}
	group := o.groups[0]
	results, err := o.admin.DeleteOffsets(ctx, group, selection)
	statuses := cli.PartitionStatuses(results, "deleted")
	switch o.output {
	case cli.JSON:
		cli.PrintJSON(o.env, deleteOffsetsDocument{group, statuses})
	case cli.Table:
		o.env.PrintStatuses(statuses)
	default:
		o.printDeletedOffsets(group, results, err)
	}
	if err != nil {
		return fmt.Errorf("group %q: %w", group, err)
	}
	return o.env.FailPartitions(results)
}

func (o *options) printDeletedOffsets(group string, results []admin.PartitionResult, err error) {
	type row = admin.PartitionResult
	verdict := "Request succeeded for deleting offsets from group " + group + "."
	columns, rows := tabulate(results, []field[row]{
		{fitted("TOPIC", 15), true, func(r row) string { return r.Topic }},
		{fixed("PARTITION", 10), true, func(r row) string { return cli.OrMissing(r.Partition) }},
		{fixed("STATUS", 15), true, func(r row) string {
			if r.Err == nil {
				return "Successful"
			}
			verdict = "\nError: Encountered some partition-level error, see the follow-up details."
			return "Error: " + cli.Thrown(r.Err)
		}},
	})
	if err != nil {
		verdict = "\nError: " + err.Error()
	}
	o.env.Println(verdict + "\n")
	o.env.PrintColumns(columns, rows)
}
