package anygroup

import (
	"context"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// WarnIfHidden follows an empty list of groups. The list is true of what the user may see, and scripts wait for a
// broker with it, so that is no failure.
func (t *Tool) WarnIfHidden(ctx context.Context, a *admin.Admin) {
	if hidden := a.CheckGroupsVisible(ctx); hidden != nil {
		t.Env.LogWarning(hidden.Error())
	}
}

// Selected returns the groups to act on. If some brokers cannot list theirs, the others' come with the error. It is
// an error too if there are none only because ACLs may hide them.
func (t *Tool) Selected(ctx context.Context, a *admin.Admin) ([]string, error) {
	if !t.AllGroups {
		return slices.Compact(slices.Sorted(slices.Values(t.Groups))), nil
	}
	groups, err := t.Kind.list(ctx, a, nil)
	if err == nil && len(groups) == 0 {
		return nil, a.CheckGroupsVisible(ctx)
	}
	return output.Map(groups, func(group admin.GroupListing) string { return group.ID }), err
}

// list returns the groups of the kind in any of the states or, with none, in all.
func (k Kind) list(
	ctx context.Context, a *admin.Admin, states []admin.GroupState,
) (groups []admin.GroupListing, err error) {
	switch k {
	case Consumer:
		return a.ListGroups(ctx, admin.GroupFilter{States: states})
	case Share:
		return a.ListShareGroups(ctx, states...)
	}
	all, err := a.ListAllGroups(ctx)
	for _, group := range all {
		if group.Type == admin.StreamsGroup && (states == nil || slices.Contains(states, group.State)) {
			groups = append(groups, group.GroupListing)
		}
	}
	return groups, err
}

// List is --list for share or streams groups.
func (t *Tool) List(
	ctx context.Context, a *admin.Admin, states []admin.GroupState, withState bool,
) (output.Result, error) {
	groups, err := t.Kind.list(ctx, a, states)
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
