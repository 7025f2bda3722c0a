package streamsgroups

import (
	"context"
	"slices"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/cmd/internal/reset"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) loadSelection(context.Context) (err error) {
	o.selection, err = reset.ParseSelection("input-topic", o.topics)
	return err
}

func (o *options) loadReset(ctx context.Context) error {
	if err := o.loadSelection(ctx); err != nil {
		return err
	}
	return cli.Shown(o.reset.Load(o.Env.Now(), o.SoleGroup()))
}

func (o *options) resetOffsets(ctx context.Context, a *admin.Admin) (output.Result, error) {
	scope := reset.Scope{AllGroups: o.AllGroups, Topics: o.topics, Selection: o.selection}
	scope.Groups, scope.ListErr = o.Selected(ctx, a)
	cleanup, err := o.planCleanup(ctx, a, scope.Groups)
	if err != nil {
		return nil, err
	}
	apply := func(ctx context.Context, resets ...admin.OffsetReset) []admin.ResetGroup {
		groups := a.ResetStreamsOffsets(ctx, resets...)
		failed := func(p admin.ResetPartition) bool { return p.Err != nil }
		for _, group := range groups {
			// An application that lost its state but kept some commits would go on with wrong results.
			if group.Err == nil && !slices.ContainsFunc(group.Partitions, failed) {
				cleanup.run(ctx, a, group.Group)
			}
		}
		return groups
	}
	return cleanup.after(o.reset.Run(ctx, o.Tool, scope, apply))
}

func (o *options) delete(ctx context.Context, a *admin.Admin) (output.Result, error) {
	ids, listErr := o.Selected(ctx, a)
	cleanup, err := o.planCleanup(ctx, a, ids)
	if err != nil {
		return nil, err
	}
	cleanup.announce = true
	remove := func(ctx context.Context, ids ...string) admin.Results {
		groups := a.DeleteStreamsGroups(ctx, ids...)
		for _, group := range groups {
			if group.Err == nil {
				cleanup.run(ctx, a, group.Name)
			}
		}
		return groups
	}
	return cleanup.after(o.Delete(ctx, ids, listErr, remove))
}

func (o *options) deleteOffsets(ctx context.Context, a *admin.Admin) (output.Result, error) {
	topics := o.topics
	if len(topics) == 0 {
		topics = []string{"all its input topics"}
	}
	return o.DeleteOffsets(ctx, o.Groups[0], topics, func() ([]admin.PartitionResult, error) {
		return a.DeleteStreamsOffsets(ctx, o.Groups[0], o.selection)
	})
}
