package groups

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	withOffsets := !o.members && !o.withState
	ids, listErr := o.selected(ctx, a)
	groups := lookUp(ctx, a, ids, withOffsets || len(o.assertions) > 0)
	if o.allGroups { // A group may expire between the two requests.
		groups = slices.DeleteFunc(groups, func(g admin.GroupProgress) bool { return errors.Is(g.Err, kafka.GroupIdNotFound) })
	}

	var failures cli.Failures
	for _, group := range groups {
		failures.Add(cli.Shown(group.Err))
		for _, partition := range group.Partitions {
			if !isLeaderless(partition.Err) { // As in Java, its row shows that the lag is unknown.
				failures.AddFor(fmt.Sprintf("group %q", group.ID), cli.Shown(partition.Err))
			}
		}
	}
	failures.Add(listErr)
	described := output.Map(groups, func(group admin.GroupProgress) describedGroup { return describedFrom(group, withOffsets) })
	return description{Groups: described, groups: groups, options: o}, failures.Err()
}

func lookUp(ctx context.Context, a *admin.Admin, ids []string, withOffsets bool) []admin.GroupProgress {
	if withOffsets {
		return a.DescribeProgress(ctx, ids...)
	}
	withoutOffsets := func(group admin.Group) admin.GroupProgress { return admin.GroupProgress{Group: group} }
	return output.Map(a.DescribeGroups(ctx, ids...), withoutOffsets)
}

func isLeaderless(err error) bool {
	return errors.Is(err, kafka.LeaderNotAvailable) && !errors.Is(err, kafka.RequestTimedOut)
}

type description struct {
	Groups []describedGroup `json:"groups"`

	groups  []admin.GroupProgress
	options *options
}

func (d description) Java(p *output.Printer) {
	for _, group := range d.groups {
		if group.Err != nil {
			p.Println(javaError(group.Err))
			continue
		}
		noteState(p, group)
		if table := d.table(group); table != nil {
			p.Println("")
			p.Columns(table)
		}
	}
}

func (d description) Table(p *output.Printer) {
	for _, group := range d.groups {
		if group.Err != nil {
			continue
		}
		noteState(p, group)
		if table := d.table(group); table != nil {
			p.Table(table)
		}
	}
}

func noteState(p *output.Printer, group admin.GroupProgress) {
	switch group.State {
	case admin.GroupEmpty:
		p.Notice(fmt.Sprintf("\nConsumer group '%s' has no active members.", group.ID))
	case admin.GroupPreparingRebalance, admin.GroupCompletingRebalance, admin.GroupAssigning, admin.GroupReconciling:
		p.Notice(fmt.Sprintf("\nWarning: Consumer group '%s' is rebalancing.", group.ID))
	}
}

// table is nil for a group without offsets. Java prints the header of an empty list of members, and no other.
func (d description) table(group admin.GroupProgress) *output.Table {
	switch o := d.options; {
	case o.members:
		return membersTable(group.Group, o.verbose)
	case o.withState:
		return stateTable(group.Group, o.verbose)
	case len(group.Partitions) > 0:
		return offsetsTable(group, o.verbose)
	default:
		return nil
	}
}

// Misses implements cli.Checked.
func (d description) Misses() (misses []string) {
	for _, group := range d.groups {
		for _, assertion := range d.options.assertions {
			value, err := figure(group, assertion.Name)
			if err != nil {
				misses = append(misses,
					fmt.Sprintf("%v, but the %s of group %q cannot be told: %v", assertion, assertion.Name, group.ID, err))
			} else if !assertion.Holds(float64(value)) {
				misses = append(misses, fmt.Sprintf("%v, but group %q has %s=%d", assertion, group.ID, assertion.Name, value))
			}
		}
	}
	return misses
}

func figure(group admin.GroupProgress, name string) (int64, error) {
	if name == "lag" {
		return group.Backlog()
	}
	return int64(len(group.Members)), group.Err
}
