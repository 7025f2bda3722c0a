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
	return o.List(ctx, a, o.states, o.withState)
}

type listedGroup struct {
	ID    string `json:"id"`
	State string `json:"state,omitempty"`
}

func listed(group admin.GroupListing) listedGroup {
	return listedGroup{ID: group.ID, State: string(group.State)}
}
