package anygroup

import (
	"context"
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// Delete confirms the deletion of groups, and has remove carry it out. listErr says why some may be missing from ids.
func (t *Tool) Delete(
	ctx context.Context, ids []string, listErr error, remove func(context.Context, ...string) admin.Results,
) (output.Result, error) {
	if len(ids) == 0 && listErr != nil {
		return nil, listErr
	}
	if len(ids) > 0 {
		if err := t.Cluster.Confirm(ctx, "delete "+output.Count(len(ids), "group"), ids...); err != nil {
			return nil, err
		}
	}
	result := deletion{Groups: []deletedGroup{}, kind: t.Kind}
	failures := cli.Failures{listErr}
	for _, outcome := range remove(ctx, ids...) {
		status := output.StatusOf(outcome.Err, t.Env.Done("deleted"))
		result.Groups = append(result.Groups, deletedGroup{ID: outcome.Name, Status: status, err: outcome.Err})
		failures.AddFor(fmt.Sprintf("group %q", outcome.Name), cli.Shown(outcome.Err))
	}
	return result, failures.Err()
}

type deletion struct {
	Groups []deletedGroup `json:"groups"`

	kind Kind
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
		cause := output.Thrown(group.err)
		failed = append(failed, fmt.Sprintf("* Group '%s' could not be deleted due to: %s", group.ID, cause))
	}
	names := "'" + strings.Join(deleted, "', '") + "'"
	if len(failed) == 0 {
		p.Printf("Deletion of requested %s groups (%s) was successful.\n", d.kind, names)
		return
	}
	p.Printf("\nError: Deletion of some %s groups failed:\n%s\n", d.kind, strings.Join(failed, "\n"))
	if d.kind == Streams {
		names += "."
	}
	if len(deleted) > 0 {
		p.Printf("\nThese %s groups were deleted successfully: %s\n", d.kind, names)
	}
}

func (d deletion) Table(p *output.Printer) {
	table := output.NewTable("Group", "Status")
	for _, group := range d.Groups {
		table.Add(group.ID, group.Status.Status)
	}
	p.Table(table)
}
