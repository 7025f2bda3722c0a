package groups

import (
	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type describeDocument struct {
	Groups []describedGroup `json:"groups"`
}

type describedGroup struct {
	listedGroup
	Coordinator *int32            `json:"coordinator"`
	Assignor    string            `json:"assignor,omitempty"`
	Epoch       *int32            `json:"epoch,omitempty"`
	TargetEpoch *int32            `json:"target_epoch,omitempty"`
	Members     []describedMember `json:"members"`
	// LagRecords is absent if any partition's lag is unknown.
	LagRecords *int64               `json:"lag_records,omitempty"`
	Partitions []describedPartition `json:"partitions,omitzero"`
	Error      string               `json:"error,omitempty"`
}

type describedMember struct {
	ID         string             `json:"id"`
	InstanceID string             `json:"instance_id,omitempty"`
	ClientID   string             `json:"client_id"`
	Host       string             `json:"host"`
	Epoch      *int32             `json:"epoch,omitempty"`
	Assignment map[string][]int32 `json:"assignment"`
	Target     map[string][]int32 `json:"target_assignment,omitempty"`
}

type describedPartition struct {
	Topic           string `json:"topic"`
	Partition       int32  `json:"partition"`
	CommittedOffset *int64 `json:"committed_offset"`
	LeaderEpoch     *int32 `json:"leader_epoch"`
	EndOffset       *int64 `json:"end_offset"`
	LagRecords      *int64 `json:"lag_records"`
	Member          string `json:"member,omitempty"`
	Error           string `json:"error,omitempty"`
}

func describedFrom(group admin.GroupProgress, withOffsets bool) describedGroup {
	entry := describedGroup{listedGroup: listed(group.GroupListing), Members: []describedMember{}, Error: cli.ErrorText(group.Err)}
	if group.Err != nil {
		return entry
	}
	entry.Coordinator, entry.Assignor = &group.Coordinator.ID, group.Assignor
	entry.Epoch, entry.TargetEpoch = cli.Known(group.Epoch), cli.Known(group.TargetEpoch)
	for _, m := range group.Members {
		entry.Members = append(entry.Members,
			describedMember{m.ID, m.InstanceID, m.ClientID, m.Host, cli.Known(m.Epoch), bytopic.Group(m.Assignment), bytopic.Group(m.Target)})
	}
	if withOffsets {
		entry.Partitions, entry.LagRecords = describedPartitions(group.Partitions)
	}
	return entry
}

func describedPartitions(partitions []admin.PartitionProgress) (described []describedPartition, total *int64) {
	described, total = []describedPartition{}, new(int64)
	for _, p := range partitions {
		entry := describedPartition{
			Topic: p.Topic, Partition: p.Partition, CommittedOffset: cli.Known(p.Committed.Offset),
			LeaderEpoch: cli.Known(p.Committed.LeaderEpoch), EndOffset: cli.Known(p.End), Error: cli.ErrorText(p.Err),
		}
		if lag, known := p.Lag(); !known {
			total = nil
		} else if entry.LagRecords = &lag; total != nil {
			*total += lag
		}
		if p.Owner != nil {
			entry.Member = p.Owner.ID
		}
		described = append(described, entry)
	}
	return described, total
}
