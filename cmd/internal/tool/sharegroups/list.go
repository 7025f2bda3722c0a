package sharegroups

import (
	"context"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) loadStates(context.Context) (err error) {
	o.states, err = cli.Choices("state", o.stateList, admin.GroupStable, admin.GroupEmpty, admin.GroupDead)
	return err
}

func (o *options) list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	groups, err := a.ListShareGroups(ctx, o.states...)
	if err != nil && len(groups) == 0 {
		return nil, err
	}
	if len(groups) == 0 { // The list is true of what the user may see, and scripts wait for a broker with it.
		if hidden := a.CheckGroupsVisible(ctx); hidden != nil {
			o.Env.LogWarning(hidden.Error())
		}
	}
	return listing{Groups: output.Map(groups, listed), withState: o.withState}, err
}

type listing struct {
	Groups    []listedGroup `json:"groups"`
	withState bool
}

type listedGroup struct {
	ID    string `json:"id"`
	State string `json:"state,omitempty"`
}

func listed(group admin.GroupListing) listedGroup {
	return listedGroup{ID: group.ID, State: string(group.State)}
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
