package groups

import (
	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/request/bytopic"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type describedGroup struct {
	listedGroup
	Coordinator *int32            `json:"coordinator"`
	Assignor    string            `json:"assignor,omitempty"`
	Epoch       *int32            `json:"epoch,omitempty"`
	TargetEpoch *int32            `json:"target_epoch,omitempty"`
	Members     []describedMember `json:"members"`
	// LagRecords is absent if any partition's lag is unknown.
	LagRecords *int64               `json:"lag_records,omitempty"`
	AgeSeconds *float64             `json:"age_seconds,omitempty"`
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
	Topic           string   `json:"topic"`
	Partition       int32    `json:"partition"`
	CommittedOffset *int64   `json:"committed_offset"`
	LeaderEpoch     *int32   `json:"leader_epoch"`
	EndOffset       *int64   `json:"end_offset"`
	LagRecords      *int64   `json:"lag_records"`
	AgeSeconds      *float64 `json:"age_seconds,omitempty"`
	Member          string   `json:"member,omitempty"`
	Error           string   `json:"error,omitempty"`
}

func describedFrom(group progress, withOffsets bool) describedGroup {
	entry := describedGroup{
		listedGroup: listed(group.GroupListing), Members: []describedMember{}, Error: output.ErrorText(group.Err),
	}
	if group.Err != nil {
		return entry
	}
	entry.Coordinator = &group.Coordinator.ID
	entry.Assignor = group.Assignor
	entry.Epoch = output.Known(group.Epoch)
	entry.TargetEpoch = output.Known(group.TargetEpoch)
	entry.Members = output.Map(group.Members, memberFrom)
	if withOffsets {
		entry.Partitions = output.Map(group.Partitions, group.partitionFrom)
		entry.LagRecords = totalLag(entry.Partitions)
	}
	if oldest, err := group.oldest(); err == nil {
		entry.AgeSeconds = new(oldest.Seconds())
	}
	return entry
}

func memberFrom(m admin.Member) describedMember {
	return describedMember{
		ID: m.ID, InstanceID: m.InstanceID, ClientID: m.ClientID, Host: m.Host, Epoch: output.Known(m.Epoch),
		Assignment: bytopic.Group(m.Assignment), Target: bytopic.Group(m.Target),
	}
}

func (g progress) partitionFrom(p admin.PartitionProgress) describedPartition {
	entry := describedPartition{
		Topic: p.Topic, Partition: p.Partition, CommittedOffset: output.Known(p.Committed.Offset),
		LeaderEpoch: output.Known(p.Committed.LeaderEpoch), EndOffset: output.Known(p.End), Error: output.ErrorText(p.Err),
	}
	if lag, known := p.Lag(); known {
		entry.LagRecords = &lag
	}
	if age, read := g.ages[p.TopicPartition]; read && age.Err == nil {
		entry.AgeSeconds = new(age.Seconds())
	}
	if p.Owner != nil {
		entry.Member = p.Owner.ID
	}
	return entry
}

func totalLag(partitions []describedPartition) *int64 {
	var total int64
	for _, p := range partitions {
		if p.LagRecords == nil {
			return nil
		}
		total += *p.LagRecords
	}
	return &total
}
