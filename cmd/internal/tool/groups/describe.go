package groups

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/anygroup"
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/ops/health"
	"github.com/kgo-cli/kgo/internal/ops/lag"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

// progress is a group with all that --describe finds out about it.
type progress struct {
	admin.GroupProgress
	ages map[client.TopicPartition]lag.Age // nil unless asked for
}

func (o *options) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	withOffsets := !o.members && !o.withState
	found, err := o.lookUp(ctx, a, withOffsets || len(o.assertions) > 0)
	failures := cli.Failures{err}
	groups := output.Map(found, func(group admin.GroupProgress) progress { return progress{GroupProgress: group} })
	if o.age || o.assertsAge {
		failures.Add(o.addAges(ctx, a, groups))
	}
	described := output.Map(groups, func(group progress) describedGroup { return describedFrom(group, withOffsets) })
	result := description{Groups: described, groups: groups, options: o}
	if withOffsets && o.Env.Format != output.FormatJava {
		result.OpenTransactions, err = health.OpenTransactions(ctx, a, unread(found), o.Env.Now())
		if err != nil { // The offsets were asked for, and they are known.
			o.Env.LogWarning("open transactions are not known: " + err.Error())
		}
	}
	return result, failures.Err()
}

// unread returns the partitions in which an open transaction could hold a group back.
func unread(groups []admin.GroupProgress) (partitions []client.TopicPartition) {
	for _, group := range groups {
		for _, p := range group.Partitions {
			if p.Err == nil && p.Committed.Offset < p.End {
				partitions = append(partitions, p.TopicPartition)
			}
		}
	}
	slices.SortFunc(partitions, client.TopicPartition.Compare)
	return slices.Compact(partitions)
}

// lookUp returns all the selected groups, and the failures of those that have one.
func (o *options) lookUp(ctx context.Context, a *admin.Admin, withOffsets bool) ([]admin.GroupProgress, error) {
	ids, listErr := o.Selected(ctx, a)
	var groups []admin.GroupProgress
	if withOffsets {
		groups = a.DescribeProgress(ctx, ids...)
	} else {
		withoutOffsets := func(group admin.Group) admin.GroupProgress { return admin.GroupProgress{Group: group} }
		groups = output.Map(a.DescribeGroups(ctx, ids...), withoutOffsets)
	}
	if o.AllGroups { // A group may expire between the two requests.
		expired := func(g admin.GroupProgress) bool { return errors.Is(g.Err, kafka.GroupIdNotFound) }
		groups = slices.DeleteFunc(groups, expired)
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
	return groups, failures.Err()
}

func (o *options) addAges(ctx context.Context, a *admin.Admin, groups []progress) error {
	reader, err := o.Cluster.Consumer(ctx, o.Cluster.Defaults)
	if err != nil {
		return err
	}
	var failures cli.Failures
	for i, group := range groups {
		groups[i].ages = lag.Ages(ctx, a, reader, group.GroupProgress, o.Env.Now())
		for _, p := range group.Partitions {
			if p.Err == nil { // Otherwise that has been said.
				failures.AddFor(fmt.Sprintf("the age of group %q", group.ID), groups[i].ages[p.TopicPartition].Err)
			}
		}
	}
	return cli.Shown(failures.Err())
}

func isLeaderless(err error) bool {
	return errors.Is(err, kafka.LeaderNotAvailable) && !errors.Is(err, kafka.RequestTimedOut)
}

type description struct {
	Groups []describedGroup `json:"groups"`
	// OpenTransactions keep read_committed members from the end of their partitions.
	OpenTransactions []health.OpenTransaction `json:"open_transactions,omitempty"`

	groups  []progress
	options *options
}

func (d description) Java(p *output.Printer) {
	for _, group := range d.groups {
		if group.Err != nil {
			p.Println(anygroup.Consumer.JavaError(group.Err))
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
	p.OpenTransactions(d.OpenTransactions)
}

func noteState(p *output.Printer, group progress) {
	switch group.State {
	case admin.GroupEmpty:
		p.Notice(fmt.Sprintf("\nConsumer group '%s' has no active members.", group.ID))
	case admin.GroupPreparingRebalance, admin.GroupCompletingRebalance, admin.GroupAssigning, admin.GroupReconciling:
		p.Notice(fmt.Sprintf("\nWarning: Consumer group '%s' is rebalancing.", group.ID))
	}
}

// table is nil for a group without offsets. Java prints the header of an empty list of members, and no other.
func (d description) table(group progress) *output.Table {
	switch o := d.options; {
	case o.members:
		return membersTable(group.Group, o.verbose)
	case o.withState:
		return stateTable(group.Group, o.verbose)
	case len(group.Partitions) > 0:
		return offsetsTable(group, o.verbose, o.age)
	default:
		return nil
	}
}
