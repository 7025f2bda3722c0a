package groups

import (
	"context"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/reset"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) loadReset(ctx context.Context) error {
	if err := o.loadSelection(ctx); err != nil {
		return err
	}
	return cli.Shown(o.reset.Load(o.Env.Now(), o.SoleGroup()))
}

func (o *options) resetOffsets(ctx context.Context, a *admin.Admin) (output.Result, error) {
	scope := reset.Scope{AllGroups: o.AllGroups, Topics: o.topics, Selection: o.selection}
	scope.Groups, scope.ListErr = o.Selected(ctx, a)
	return o.reset.Run(ctx, o.Tool, scope, a.ResetOffsets)
}

func (o *options) delete(ctx context.Context, a *admin.Admin) (output.Result, error) {
	ids, listErr := o.Selected(ctx, a)
	return o.Delete(ctx, ids, listErr, a.DeleteGroups)
}

func (o *options) loadSelection(context.Context) (err error) {
	o.selection, err = reset.ParseSelection("topic", o.topics)
	return err
}

func (o *options) deleteOffsets(ctx context.Context, a *admin.Admin) (output.Result, error) {
	group := o.SoleGroup()
	remove := func() ([]admin.PartitionResult, error) { return a.DeleteOffsets(ctx, group, o.selection) }
	return o.DeleteOffsets(ctx, group, o.topics, remove)
}
