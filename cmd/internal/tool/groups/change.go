package groups

import (
	"context"

	"github.com/kgo-cli/kgo/cmd/internal/anygroup"
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/reset"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) tool() anygroup.Tool {
	return anygroup.Tool{Kind: anygroup.Consumer, Env: o.env, Cluster: &o.cluster}
}

func (o *options) loadReset(ctx context.Context) error {
	if err := o.loadSelection(ctx); err != nil {
		return err
	}
	return cli.Shown(o.reset.Load(o.env.Now(), o.soleGroup()))
}

func (o *options) resetOffsets(ctx context.Context, a *admin.Admin) (output.Result, error) {
	scope := reset.Scope{AllGroups: o.allGroups, Topics: o.topics, Selection: o.selection}
	scope.Groups, scope.ListErr = o.selected(ctx, a)
	return o.reset.Run(ctx, o.tool(), scope, a.ResetOffsets)
}

func (o *options) delete(ctx context.Context, a *admin.Admin) (output.Result, error) {
	ids, listErr := o.selected(ctx, a)
	return o.tool().Delete(ctx, ids, listErr, a.DeleteGroups)
}

func (o *options) loadSelection(context.Context) (err error) {
	o.selection, err = reset.ParseSelection("topic", o.topics)
	return err
}

func (o *options) deleteOffsets(ctx context.Context, a *admin.Admin) (output.Result, error) {
	group := o.soleGroup()
	remove := func() ([]admin.PartitionResult, error) { return a.DeleteOffsets(ctx, group, o.selection) }
	return o.tool().DeleteOffsets(ctx, group, o.topics, remove)
}
