package topics

import (
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/internal/units"
	"github.com/kgo-cli/kgo/pkg/admin"
)

type description struct {
	Topics []describedTopic `json:"topics"`

	filter filter
	asOld  bool
}

type describedTopic struct {
	listedTopic
	PartitionCount    int               `json:"partition_count"`
	ReplicationFactor int               `json:"replication_factor"`
	Configs           map[string]string `json:"configs"`
	// Partitions are those that the filter shows.
	Partitions []describedPartition `json:"partitions"`
	Error      string               `json:"error,omitempty"`

	overrides []admin.Config // Configs, in Java's order
	minISR    int
}

type describedPartition struct {
	Partition    int32   `json:"partition"`
	Leader       *int32  `json:"leader"`
	Replicas     []int32 `json:"replicas"`
	ISR          []int32 `json:"isr"`
	Adding       []int32 `json:"adding_replicas"`
	Removing     []int32 `json:"removing_replicas"`
	ELR          []int32 `json:"elr"`
	LastKnownELR []int32 `json:"last_known_elr"`

	underReplicated bool
}

func describedFrom(topic admin.Topic, overrides []admin.Config) describedTopic {
	d := describedTopic{
		listedTopic: listed(topic.TopicListing), PartitionCount: len(topic.Partitions), Error: output.ErrorText(topic.Err),
		Configs: map[string]string{}, Partitions: []describedPartition{}, overrides: overrides, minISR: topic.MinISR(),
	}
	if len(topic.Partitions) > 0 {
		d.ReplicationFactor = topic.Partitions[0].ReplicationFactor()
	}
	for _, config := range overrides {
		d.Configs[config.Name] = config.Value
	}
	return d
}

func partitionFrom(p admin.Partition) describedPartition {
	return describedPartition{
		Partition: p.ID, Leader: output.Known(p.Leader), Replicas: output.List(p.Replicas), ISR: output.List(p.ISR),
		Adding: output.List(p.Adding), Removing: output.List(p.Removing), ELR: p.Eligible, LastKnownELR: p.LastKnownEligible,
		underReplicated: p.UnderReplicated(),
	}
}

func (d description) Java(p *output.Printer) {
	for _, topic := range d.Topics {
		if topic.Error == "" && !d.filter.byHealth() {
			p.Print("Topic: " + topic.Name)
			if topic.ID != "" {
				p.Print("\tTopicId: " + topic.ID)
			}
			settings := output.Map(topic.overrides, func(c admin.Config) string { return c.Name + "=" + c.Value })
			p.Printf("\tPartitionCount: %d\tReplicationFactor: %d\tConfigs: %s\n",
				topic.PartitionCount, topic.ReplicationFactor, strings.Join(settings, ","))
		}
		for _, part := range topic.Partitions {
			p.Printf("\tTopic: %s\tPartition: %d\tLeader: %s\tReplicas: %s\tIsr: %s",
				topic.Name, part.Partition, part.leader(), output.Numbers(part.Replicas), output.Numbers(part.ISR))
			if part.reassigning() {
				p.Printf("\tAdding Replicas: %s\tRemoving Replicas: %s", output.Numbers(part.Adding), output.Numbers(part.Removing))
			}
			if !d.asOld {
				p.Print("\tElr: " + ifKnown(part.ELR) + "\tLastKnownElr: " + ifKnown(part.LastKnownELR))
			}
			p.Println("")
		}
	}
}

func ifKnown(brokers []int32) string {
	if brokers == nil {
		return "N/A"
	}
	return output.Numbers(brokers)
}

func (d description) Table(p *output.Printer) {
	topics := output.NewTable("Topic", "ID", "Partitions", "Replication", "Settings")
	partitions := output.NewTable("Topic", "Partition", "Leader", "Replicas", "In sync", "Health")
	explained := func(c admin.Config) string { return c.Name + "=" + units.Explain(c.Name, c.Value) }
	for _, topic := range d.Topics {
		if topic.Error == "" {
			topics.Add(topic.Name, topic.ID, output.Number(topic.PartitionCount), output.Number(topic.ReplicationFactor),
				strings.Join(output.Map(topic.overrides, explained), " "))
		}
		for _, part := range topic.Partitions {
			partitions.Add(topic.Name, output.Number(part.Partition), part.leader(),
				output.Numbers(part.Replicas), output.Numbers(part.ISR), part.health(topic.minISR))
		}
	}
	if !d.filter.byHealth() {
		p.Table(topics)
	}
	if !d.filter.overridden {
		p.Table(partitions)
	}
}

func (p describedPartition) leader() string {
	if p.Leader == nil {
		return "none"
	}
	return output.Number(*p.Leader)
}

func (p describedPartition) reassigning() bool { return len(p.Adding)+len(p.Removing) > 0 }

func (p describedPartition) health(minISR int) string {
	switch {
	case p.Leader == nil:
		return "unavailable"
	case len(p.ISR) < minISR:
		return "under min ISR"
	case p.underReplicated:
		return "under-replicated"
	case p.reassigning():
		return "reassigning"
	default:
		return "ok"
	}
}
