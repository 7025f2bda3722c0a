package anygroup

import (
	"context"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// WarnIfHidden follows an empty list of groups. The list is true of what the user may see, and scripts wait for a
// broker with it, so that is no failure.
func (t Tool) WarnIfHidden(ctx context.Context, a *admin.Admin) {
	if hidden := a.CheckGroupsVisible(ctx); hidden != nil {
		t.Env.LogWarning(hidden.Error())
	}
}

// List is the result of --list for share or streams groups. err says why some may be missing.
func (t Tool) List(
	ctx context.Context, a *admin.Admin, groups []admin.GroupListing, err error, withState bool,
) (output.Result, error) {
	if len(groups) == 0 && err != nil {
		return nil, err
	}
	if len(groups) == 0 {
		t.WarnIfHidden(ctx, a)
	}
	listed := func(g admin.GroupListing) listedGroup { return listedGroup{ID: g.ID, State: string(g.State)} }
	return listing{Groups: output.Map(groups, listed), withState: withState}, err
}

type listing struct {
	Groups []listedGroup `json:"groups"`

	withState bool
}

type listedGroup struct {
	ID    string `json:"id"`
	State string `json:"state,omitempty"`
}

func (l listing) Java(p *output.Printer) {
	if l.withState {
		p.Columns(l.table())
		return
	}
	for _, group := range l.Groups {
		p.Println(group.ID)
	}
}

func (l listing) Table(p *output.Printer) { p.Table(l.table()) }

func (l listing) table() *output.Table {
	return output.Tabulate(l.Groups,
		output.Fitted("GROUP", 15, func(g listedGroup) string { return g.ID }),
		output.Fixed("STATE", 0, func(g listedGroup) string { return g.State }),
	)
}
