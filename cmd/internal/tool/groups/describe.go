package groups

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) describe(ctx context.Context, stateOnly bool) error {
	withOffsets, view := !o.members && !stateOnly, o.offsetsTable
	if o.members {
		view = o.membersTable
	} else if stateOnly {
		view = o.stateTable
	}
	var groups []admin.GroupProgress
	var listErr error
	cli.Await(ctx, o.wait, func() bool {
		groups, listErr = o.look(ctx, withOffsets || len(o.assertions) > 0)
		return listErr == nil && len(o.misses(groups)) == 0
	})

	var failure error
	var described []describedGroup
	for _, group := range groups {
		if group.Err == nil && o.output != cli.JSON {
			o.printGroup(group, view)
		}
		described = append(described, describedFrom(group, withOffsets))
		failure = cmp.Or(o.reportFaults(group), failure)
	}
	if o.output == cli.JSON {
		cli.PrintJSON(o.env, describeDocument{cli.List(described)})
	}
	return cmp.Or(o.fail(listErr), failure, ctx.Err(), o.env.Missed(o.misses(groups)))
}

func (o *options) look(ctx context.Context, withOffsets bool) (groups []admin.GroupProgress, listErr error) {
	ids, listErr := o.selected(ctx)
	if withOffsets {
		groups = o.admin.DescribeProgress(ctx, ids...)
	} else {
		for _, group := range o.admin.DescribeGroups(ctx, ids...) {
			groups = append(groups, admin.GroupProgress{Group: group})
		}
	}
	expired := func(group admin.GroupProgress) bool {
		return o.allGroups && errors.Is(group.Err, kafka.GroupIdNotFound)
	}
	return slices.DeleteFunc(groups, expired), listErr
}

func (o *options) printGroup(group admin.GroupProgress, view func(admin.GroupProgress) ([]cli.Column, [][]string)) {
	switch group.State {
	case admin.GroupEmpty:
		o.env.Notice(fmt.Sprintf("\nConsumer group '%s' has no active members.", group.ID))
	case admin.GroupPreparingRebalance, admin.GroupCompletingRebalance, admin.GroupAssigning, admin.GroupReconciling:
		o.env.Notice(fmt.Sprintf("\nWarning: Consumer group '%s' is rebalancing.", group.ID))
	}
	switch columns, rows := view(group); {
	case len(rows) == 0 && !o.members: // Java prints the header of an empty list of members, and no other.
	case o.output == cli.Table:
		o.printTable(columns, rows)
	default:
		o.env.Println("")
		o.env.PrintColumns(columns, rows)
	}
}

// reportFaults lets a partition without a leader pass, as Java does: its row shows that the lag is unknown.
func (o *options) reportFaults(group admin.GroupProgress) error {
	failure := o.fail(group.Err)
	for _, partition := range group.Partitions {
		if partition.Err != nil && !isLeaderless(partition.Err) {
			o.env.LogError(fmt.Errorf("group %q: %w", group.ID, partition.Err))
			failure = cli.Failed
		}
	}
	return failure
}

func isLeaderless(err error) bool {
	return errors.Is(err, kafka.LeaderNotAvailable) && !errors.Is(err, kafka.RequestTimedOut)
}
