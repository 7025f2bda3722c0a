package groups

import (
	"context"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) delete(ctx context.Context, a *admin.Admin) (output.Result, error) {
	ids, listErr := o.selected(ctx, a)
	if len(ids) == 0 && listErr != nil {
		return nil, listErr
	}
	if len(ids) > 0 {
		if err := o.cluster.Confirm(ctx, "delete "+output.Count(len(ids), "group"), ids...); err != nil {
			return nil, err
		}
	}
	result := deletion{Groups: []deletedGroup{}}
	failures := cli.Failures{listErr}
	for _, outcome := range a.DeleteGroups(ctx, ids...) {
		status := output.StatusOf(outcome.Err, o.env.Done("deleted"))
		result.Groups = append(result.Groups, deletedGroup{ID: outcome.Name, Status: status, err: outcome.Err})
		failures.AddFor(fmt.Sprintf("group %q", outcome.Name), cli.Shown(outcome.Err))
	}
	return result, failures.Err()
}

type deletion struct {
	Groups []deletedGroup `json:"groups"`
}

type deletedGroup struct {
	ID string `json:"id"`
	output.Status
	err error
}

func (d deletion) Java(p *output.Printer) {
	var deleted, failed []string
	for _, group := range d.Groups {
		if group.err == nil {
			deleted = append(deleted, group.ID)
			continue
		}
		failed = append(failed, fmt.Sprintf("* Group '%s' could not be deleted due to: %s", group.ID, output.Thrown(group.err)))
	}
	names := "'" + strings.Join(deleted, "', '") + "'"
	if len(failed) == 0 {
		p.Println("Deletion of requested consumer groups (" + names + ") was successful.")
		return
	}
	p.Println("\nError: Deletion of some consumer groups failed:\n" + strings.Join(failed, "\n"))
	if len(deleted) > 0 {
		p.Println("\nThese consumer groups were deleted successfully: " + names)
	}
}

func (d deletion) Table(p *output.Printer) {
	table := output.NewTable("Group", "Status")
	for _, group := range d.Groups {
		table.Add(group.ID, group.Status.Status)
	}
	p.Table(table)
}
