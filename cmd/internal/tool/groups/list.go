package groups

import (
	"cmp"
	"context"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) loadFilter(context.Context) (err error) {
	o.filter.Types, err = cli.Choices("type", o.types, admin.ClassicGroup, admin.ConsumerGroup)
	if err != nil {
		return err
	}
	o.filter.States, err = cli.Choices("state", o.states, admin.GroupStable, admin.GroupEmpty, admin.GroupDead,
		admin.GroupPreparingRebalance, admin.GroupCompletingRebalance, admin.GroupAssigning, admin.GroupReconciling)
	return err
}

func (o *options) list(ctx context.Context, a *admin.Admin) (output.Result, error) {
	groups, err := a.ListGroups(ctx, o.filter)
	if err != nil && len(groups) == 0 {
		return nil, err
	}
	if len(groups) == 0 {
		o.WarnIfHidden(ctx, a)
	}
	return listing{Groups: output.Map(groups, listed), withType: o.withType, withState: o.withState}, err
}

type listing struct {
	Groups              []listedGroup `json:"groups"`
	withType, withState bool
}

type listedGroup struct {
	ID    string `json:"id"`
	Type  string `json:"type,omitempty"`
	State string `json:"state,omitempty"`
}

func listed(group admin.GroupListing) listedGroup {
	return listedGroup{ID: group.ID, Type: string(group.Type), State: string(group.State)}
}

func (l listing) Java(p *output.Printer) {
	if l.withType || l.withState {
		p.Columns(l.table(l.withType, l.withState))
		return
	}
	for _, group := range l.Groups {
		p.Println(group.ID)
	}
}

func (l listing) Table(p *output.Printer) { p.Table(l.table(true, true)) }

func (l listing) table(withType, withState bool) *output.Table {
	longest := 15
	for _, group := range l.Groups {
		longest = max(longest, len(group.ID))
	}
	return output.Tabulate(l.Groups,
		output.Fixed("GROUP", longest+10, func(g listedGroup) string { return g.ID }),
		output.Fixed("TYPE", 20, func(g listedGroup) string { return g.Type }).If(withType),
		output.Fixed("STATE", 20, func(g listedGroup) string { return cmp.Or(g.State, "Unknown") }).If(withState),
	)
}
