package sharegroups

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/cmd/internal/anygroup"
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/admin"
)

func (o *options) describe(ctx context.Context, a *admin.Admin) (output.Result, error) {
	ids, listErr := o.Selected(ctx, a)
	groups := o.lookUp(ctx, a, ids)
	if o.AllGroups { // A group may expire between the two requests.
		isGone := func(group admin.ShareProgress) bool { return errors.Is(group.Err, kafka.GroupIdNotFound) }
		groups = slices.DeleteFunc(groups, isGone)
	}
	failures := cli.Failures{listErr}
	for _, group := range groups {
		failures.Add(cli.Shown(group.Err))
		for _, partition := range group.Partitions {
			failures.AddFor(fmt.Sprintf("group %q", group.ID), cli.Shown(partition.Err))
		}
	}
	return description{Groups: output.Map(groups, describedFrom), groups: groups, options: o}, failures.Err()
}

func (o *options) lookUp(ctx context.Context, a *admin.Admin, ids []string) []admin.ShareProgress {
	if !o.members && !o.withState || len(o.assertions) > 0 {
		return a.DescribeShareProgress(ctx, ids...)
	}
	withoutOffsets := func(group admin.Group) admin.ShareProgress { return admin.ShareProgress{Group: group} }
	return output.Map(a.DescribeShareGroups(ctx, ids...), withoutOffsets)
}

type description struct {
	Groups []describedGroup `json:"groups"`

	groups  []admin.ShareProgress
	options *options
}

type describedGroup struct {
	listedGroup
	Coordinator *int32            `json:"coordinator"`
	Epoch       *int32            `json:"epoch,omitempty"`
	TargetEpoch *int32            `json:"target_epoch,omitempty"`
	Members     []describedMember `json:"members"`
	// LagRecords is absent if any partition's lag is unknown.
	LagRecords *int64               `json:"lag_records,omitempty"`
	Partitions []describedPartition `json:"partitions,omitempty"`
	Error      string               `json:"error,omitempty"`
}

type describedMember struct {
	ID         string             `json:"id"`
	ClientID   string             `json:"client_id"`
	Host       string             `json:"host"`
	Epoch      int32              `json:"epoch"`
	Assignment map[string][]int32 `json:"assignment"`
}

type describedPartition struct {
	Topic       string `json:"topic"`
	Partition   int32  `json:"partition"`
	StartOffset *int64 `json:"start_offset"`
	LeaderEpoch *int32 `json:"leader_epoch"`
	LagRecords  *int64 `json:"lag_records"`
	Error       string `json:"error,omitempty"`
}

func describedFrom(group admin.ShareProgress) describedGroup {
	entry := describedGroup{listedGroup: listed(group.GroupListing), Error: output.ErrorText(group.Err)}
	entry.Members = output.Map(group.Members, func(m admin.Member) describedMember {
		return describedMember{m.ID, m.ClientID, m.Host, m.Epoch, bytopic.Group(m.Assignment)}
	})
	if group.Err != nil {
		return entry
	}
	entry.Coordinator = &group.Coordinator.ID
	entry.Epoch = &group.Epoch
	entry.TargetEpoch = &group.TargetEpoch
	entry.Partitions = output.Map(group.Partitions, func(p admin.SharePartition) describedPartition {
		return describedPartition{
			Topic: p.Topic, Partition: p.Partition, StartOffset: output.Known(p.StartOffset),
			LeaderEpoch: output.Known(p.LeaderEpoch), LagRecords: output.Known(p.Lag), Error: output.ErrorText(p.Err),
		}
	})
	if lag, err := totalLag(group); err == nil {
		entry.LagRecords = &lag
	}
	return entry
}

func totalLag(group admin.ShareProgress) (total int64, err error) {
	if len(group.Partitions) == 0 {
		return 0, errors.New("it has no offsets in any topic that this user may see")
	}
	for _, p := range group.Partitions {
		if p.Lag < 0 {
			return 0, fmt.Errorf("the coordinator gives none for %v", p.TopicPartition)
		}
		total += p.Lag
	}
	return total, nil
}

func (d description) Java(p *output.Printer) {
	for _, group := range d.groups {
		if group.Err != nil {
			p.Println(anygroup.Share.JavaError(group.Err))
			continue
		}
		if table := d.table(p, group); table != nil {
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
		if table := d.table(p, group); table != nil {
			p.Table(table)
		}
	}
}

// Misses implements cli.Checked.
func (d description) Misses() (misses []string) {
	for _, group := range d.groups {
		for _, assertion := range d.options.assertions {
			name := assertion.Name
			value, err := figure(group, name)
			if err != nil {
				misses = append(misses,
					fmt.Sprintf("%v, but the %s of group %q cannot be told: %v", assertion, name, group.ID, err))
			} else if !assertion.Holds(float64(value)) {
				misses = append(misses, fmt.Sprintf("%v, but group %q has %s=%d", assertion, group.ID, name, value))
			}
		}
	}
	return misses
}

func figure(group admin.ShareProgress, name string) (int64, error) {
	if name == "lag" && group.Err == nil {
		return totalLag(group)
	}
	return int64(len(group.Members)), group.Err
}
