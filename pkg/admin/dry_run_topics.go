package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/offsets"
)

func (a *Admin) checkDeleteTopics(ctx context.Context, topics []string) (results Results) {
	disabled := a.checkDeletionEnabled(ctx)
	operation := kmsg.ACLOperationDelete
	if a.mayDeleteOnCluster(ctx) {
		operation = kmsg.ACLOperationDescribe
	}
	refusals := a.mayOnTopics(ctx, operation, topics)
	for _, name := range slices.Sorted(maps.Keys(refusals)) {
		results = append(results, Result{Name: name, Err: cmp.Or(disabled, refusals[name])})
	}
	return results
}

// mayDeleteOnCluster reports whether the ACLs allow All on the cluster, which under KRaft covers deleting any topic.
// Brokers do not list Delete among a cluster's operations, so it looks for the others.
func (a *Admin) mayDeleteOnCluster(ctx context.Context) bool {
	operations, err := a.clusterOperations(ctx)
	others := []kmsg.ACLOperation{
		kmsg.ACLOperationCreate, kmsg.ACLOperationAlter, kmsg.ACLOperationAlterConfigs,
		kmsg.ACLOperationClusterAction, kmsg.ACLOperationIdempotentWrite,
	}
	denied := func(operation kmsg.ACLOperation) bool { return !operations.allows(operation) }
	return err == nil && operations != operationsNotTold && !slices.ContainsFunc(others, denied)
}

// checkDeletionEnabled takes a broker's setting for the controller's. One that cannot be read is taken to be on.
func (a *Admin) checkDeletionEnabled(ctx context.Context) error {
	broker, err := a.client.Locate(ctx, client.Controller())
	if err != nil {
		return nil //nolint:nilerr // The check of each topic reports a cluster that cannot be reached.
	}
	resource := Resource{Type: BrokerResource, Name: strconv.Itoa(int(broker.ID))}
	if valueOf(a.configsOf(ctx, []Resource{resource}, false)[resource].Value, "delete.topic.enable") == "false" {
		return &client.Error{Code: kafka.TopicDeletionDisabled}
	}
	return nil
}

func valueOf(configs []Config, name string) string {
	for _, config := range configs {
		if config.Name == name {
			return config.Value
		}
	}
	return ""
}

// checkDeleteRecords returns where the logs would start.
func (a *Admin) checkDeleteRecords(ctx context.Context, before map[client.TopicPartition]int64) []PartitionOffset {
	partitions := slices.Collect(maps.Keys(before))
	refusals := a.mayOnPartitions(ctx, kmsg.ACLOperationDelete, partitions)
	logs := a.readLogs(ctx, map[int64][]client.TopicPartition{offsets.Earliest: partitions, offsets.Latest: partitions})
	var resources []Resource
	for _, name := range topicsOf(partitions) {
		resources = append(resources, Resource{Type: TopicResource, Name: name})
	}
	configs := a.configsOf(ctx, resources, false)

	starts := logs[offsets.Earliest]
	for tp, start := range starts {
		end := logs[offsets.Latest][tp]
		wanted := before[tp]
		if wanted == LatestOffset {
			wanted = end.Value.Offset
		}
		policy := valueOf(configs[Resource{Type: TopicResource, Name: tp.Topic}].Value, "cleanup.policy")
		start.Err = cmp.Or(refusals[tp], start.Err, end.Err)
		switch {
		case start.Err != nil:
		case tp.Topic == "__consumer_offsets" || tp.Topic == "__transaction_state":
			start.Err = &client.Error{Code: kafka.InvalidTopic}
		case policy != "" && !strings.Contains(policy, "delete"):
			start.Err = &client.Error{Code: kafka.PolicyViolation}
		case wanted < 0 || wanted > end.Value.Offset:
			start.Err = &client.Error{Code: kafka.OffsetOutOfRange}
		default:
			start.Value.Offset = max(start.Value.Offset, wanted)
		}
		starts[tp] = start
	}
	return partitionOffsets(starts)
}
