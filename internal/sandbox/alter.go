package sandbox

import (
	"slices"
	"strings"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
)

const cleanupPolicy = "cleanup.policy"

// alterConfigs passes on the changes to topics that the sandbox will act on. kfake would store anything.
func (s *Sandbox) alterConfigs(
	request *kmsg.IncrementalAlterConfigsRequest,
) func(*kmsg.IncrementalAlterConfigsResponse) {
	var refused []kmsg.IncrementalAlterConfigsResponseResource
	resources := request.Resources
	request.Resources = nil
	for _, resource := range resources {
		if err := s.checkChanges(resource); err != nil {
			result := kmsg.IncrementalAlterConfigsResponseResource{
				ResourceType: resource.ResourceType, ResourceName: resource.ResourceName,
			}
			result.ErrorCode, result.ErrorMessage = codeAndMessage(err)
			refused = append(refused, result)
			continue
		}
		request.Resources = append(request.Resources, resource)
	}
	return func(reply *kmsg.IncrementalAlterConfigsResponse) {
		reply.Resources = append(reply.Resources, refused...)
	}
}

// checkChanges also turns each change to a list into one that sets its result, since kfake forgets the default.
func (s *Sandbox) checkChanges(resource kmsg.IncrementalAlterConfigsRequestResource) error {
	if resource.ResourceType == kmsg.ConfigResourceTypeGroupConfig {
		return checkGroupChanges(resource.Configs)
	}
	if resource.ResourceType != kmsg.ConfigResourceTypeTopic {
		return refusal(kafka.InvalidRequest, "The sandbox can change the settings of topics and groups only.")
	}
	topic := s.Fake.TopicInfo(resource.ResourceName)
	if topic == nil {
		return refusal(kafka.UnknownTopicOrPartition, "Topic '%s' does not exist.", resource.ResourceName)
	}
	seen := map[string]bool{}
	for i := range resource.Configs {
		change := &resource.Configs[i]
		if seen[change.Name] {
			return refusal(kafka.InvalidRequest, "%s is changed twice in one request.", change.Name)
		}
		seen[change.Name] = true

		switch change.Op {
		case kmsg.IncrementalAlterConfigOpDelete:
			continue
		case kmsg.IncrementalAlterConfigOpAppend, kmsg.IncrementalAlterConfigOpSubtract:
			if change.Name != cleanupPolicy {
				return refusal(kafka.InvalidConfiguration, "The sandbox's only list is %s.", cleanupPolicy)
			}
			change.Value = new(changedPolicy(topic.Configs[cleanupPolicy], *change))
			change.Op = kmsg.IncrementalAlterConfigOpSet
		case kmsg.IncrementalAlterConfigOpSet:
		}
		if err := checkConfig(change.Name, wire.Text(change.Value)); err != nil {
			return refusal(kafka.InvalidConfiguration, "%v", err)
		}
	}
	return nil
}

// checkGroupChanges accepts the settings of share groups that kfake acts on.
func checkGroupChanges(changes []kmsg.IncrementalAlterConfigsRequestResourceConfig) error {
	modelled := map[string][]string{
		"share.auto.offset.reset": {"earliest", "latest"},
		"share.isolation.level":   {"read_committed", "read_uncommitted"},
	}
	for _, change := range changes {
		values := modelled[change.Name]
		sets := change.Op == kmsg.IncrementalAlterConfigOpSet && slices.Contains(values, wire.Text(change.Value))
		if !sets && change.Op != kmsg.IncrementalAlterConfigOpDelete {
			return refusal(kafka.InvalidConfiguration, "The sandbox does not model %s=%s; its groups have "+
				"share.auto.offset.reset (earliest or latest) and share.isolation.level.",
				change.Name, wire.Text(change.Value))
		}
	}
	return nil
}

// changedPolicy appends to a cleanup policy, or subtracts from it. current is nil if the topic has the default.
func changedPolicy(current *string, change kmsg.IncrementalAlterConfigsRequestResourceConfig) string {
	policies := []string{"delete"}
	if current != nil {
		policies = splitList(*current)
	}
	for _, given := range splitList(wire.Text(change.Value)) {
		if change.Op == kmsg.IncrementalAlterConfigOpSubtract {
			policies = slices.DeleteFunc(policies, func(policy string) bool { return policy == given })
		} else if !slices.Contains(policies, given) {
			policies = append(policies, given)
		}
	}
	return strings.Join(policies, ",")
}
