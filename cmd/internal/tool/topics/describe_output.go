package topics

import (
	"fmt"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/cli"
	"github.com/kgo-cli/kgo/pkg/admin"
	"github.com/kgo-cli/kgo/pkg/client"
)

func (o *options) describeAsJava(topics []description) {
	for _, topic := range topics {
		if topic.Err == nil && !o.filter.byHealth() {
			o.env.Print("Topic: " + topic.Name)
			if id := listed(topic.TopicListing).ID; id != "" {
				o.env.Print("\tTopicId: " + id)
			}
			o.env.Println(fmt.Sprintf("\tPartitionCount: %d\tReplicationFactor: %d\tConfigs: %s",
				len(topic.Partitions), topic.replicationFactor(), settings(topic.overrides, ",")))
		}
		for _, p := range topic.shown {
			o.env.Print(fmt.Sprintf("\tTopic: %s\tPartition: %d\tLeader: %s\tReplicas: %s\tIsr: %s",
				topic.Name, p.ID, leader(p), cli.Numbers(p.Replicas), cli.Numbers(p.ISR)))
			if len(p.Adding)+len(p.Removing) > 0 {
				o.env.Print("\tAdding Replicas: " + cli.Numbers(p.Adding) + "\tRemoving Replicas: " + cli.Numbers(p.Removing))
			}
			if !o.speaksAsOld() {
				o.env.Print("\tElr: " + ifKnown(p.Eligible) + "\tLastKnownElr: " + ifKnown(p.LastKnownEligible))
			}
			o.env.Println("")
		}
	}
}

func settings(configs []admin.Config, separator string) string {
	pairs := make([]string, len(configs))
	for i, config := range configs {
		pairs[i] = config.Name + "=" + config.Value
	}
	return strings.Join(pairs, separator)
}

func leader(p admin.Partition) string {
	if p.Leader == client.NoLeader {
		return "none"
	}
	return cli.Number(p.Leader)
}

func ifKnown(brokers []int32) string {
	if brokers == nil {
		return "N/A"
	}
	return cli.Numbers(brokers)
}

func (o *options) describeAsTable(topics []description) {
	var topicRows, partitionRows [][]string
	for _, topic := range topics {
		if topic.Err == nil {
			topicRows = append(topicRows, []string{topic.Name, listed(topic.TopicListing).ID,
				cli.Number(len(topic.Partitions)), cli.Number(topic.replicationFactor()), settings(topic.overrides, " ")})
		}
		for _, p := range topic.shown {
			partitionRows = append(partitionRows,
				[]string{topic.Name, cli.Number(p.ID), leader(p), cli.Numbers(p.Replicas), cli.Numbers(p.ISR), health(p, topic.MinISR())})
		}
	}
	if !o.filter.byHealth() {
		o.env.PrintTable([]string{"Topic", "ID", "Partitions", "Replication", "Settings"}, topicRows)
	}
	if !o.filter.overridden {
		o.env.PrintTable([]string{"Topic", "Partition", "Leader", "Replicas", "In sync", "Health"}, partitionRows)
	}
}

func health(p admin.Partition, minISR int) string {
	switch {
	case p.Leader == client.NoLeader:
		return "unavailable"
	case len(p.ISR) < minISR:
		return "under min ISR"
	case p.UnderReplicated():
		return "under-replicated"
	case len(p.Adding)+len(p.Removing) > 0:
		return "reassigning"
	default:
		return "ok"
	}
}

type describeDocument struct {
	Topics []describedTopic `json:"topics"`
}

type describedTopic struct {
	listedTopic
	PartitionCount    int                  `json:"partition_count"`
	ReplicationFactor int                  `json:"replication_factor"`
	Configs           map[string]string    `json:"configs"`
	Partitions        []describedPartition `json:"partitions"`
	Error             string               `json:"error,omitempty"`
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
}

func (o *options) describeAsJSON(topics []description) {
	document := describeDocument{[]describedTopic{}}
	for _, topic := range topics {
		entry := describedTopic{listed(topic.TopicListing), len(topic.Partitions), topic.replicationFactor(),
			map[string]string{}, []describedPartition{}, cli.ErrorText(topic.Err)}
		for _, config := range topic.overrides {
			entry.Configs[config.Name] = config.Value
		}
		for _, p := range topic.shown {
			entry.Partitions = append(entry.Partitions, describedPartition{p.ID, cli.Known(p.Leader), cli.List(p.Replicas), cli.List(p.ISR),
				cli.List(p.Adding), cli.List(p.Removing), p.Eligible, p.LastKnownEligible})
		}
		document.Topics = append(document.Topics, entry)
	}
	cli.PrintJSON(o.env, document)
}
