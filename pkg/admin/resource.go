package admin

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// ResourceType is a kind of thing that has settings.
type ResourceType int8

// The types of resources, by their numbers in the protocol.
const (
	TopicResource         ResourceType = 2
	BrokerResource        ResourceType = 4
	BrokerLoggerResource  ResourceType = 8
	ClientMetricsResource ResourceType = 16
	GroupResource         ResourceType = 32
)

// Resource is a thing that has settings. A broker's Name is its id, or empty for the defaults of all brokers.
type Resource struct {
	Type ResourceType
	Name string
}

func (r Resource) String() string {
	kinds := map[ResourceType]string{
		TopicResource: "topic", BrokerResource: "broker", BrokerLoggerResource: "broker-logger",
		ClientMetricsResource: "client-metrics", GroupResource: "group",
	}
	return fmt.Sprintf("%s %q", kinds[r.Type], r.Name)
}

// Owns reports whether the setting was made on this very resource, and not inherited.
func (r Resource) Owns(config Config) bool {
	if r == (Resource{Type: BrokerResource}) {
		return config.Source == sourceName(kmsg.ConfigSourceDynamicDefaultBrokerConfig)
	}
	sources := map[ResourceType]kmsg.ConfigSource{
		TopicResource:         kmsg.ConfigSourceDynamicTopicConfig,
		BrokerResource:        kmsg.ConfigSourceDynamicBrokerConfig,
		BrokerLoggerResource:  kmsg.ConfigSourceDynamicBrokerLoggerConfig,
		ClientMetricsResource: kmsg.ConfigSourceClientMetricsConfig,
		GroupResource:         kmsg.ConfigSourceGroupConfig,
	}
	return config.Source == sourceName(sources[r.Type])
}

// route leads to the only broker that knows a resource's settings, if there is such a one.
func (r Resource) route() client.Route {
	id, err := strconv.ParseInt(r.Name, 10, 32)
	if err == nil && (r.Type == BrokerResource || r.Type == BrokerLoggerResource) {
		return client.BrokerID(int32(id))
	}
	return client.AnyBroker()
}

func (r Resource) error(code int16, message *string) error {
	if code == 0 {
		return nil
	}
	return fmt.Errorf("%v: %w", r, client.ErrorFor(code, wire.Text(message)))
}

// ListResources returns the sorted names of all resources of a type. Groups include those that have only settings.
func (a *Admin) ListResources(ctx context.Context, kind ResourceType) ([]string, error) {
	if kind == GroupResource || kind == ClientMetricsResource {
		return a.configuredResources(ctx, kind)
	}
	metadata, err := a.metadata(ctx, client.MetadataQuery{AllTopics: kind == TopicResource})
	var names []string
	for _, topic := range metadata.Topics {
		names = append(names, topic.Name)
	}
	if kind != TopicResource {
		for _, broker := range metadata.Brokers {
			names = append(names, strconv.Itoa(int(broker.ID)))
		}
	}
	return names, err
}

func (a *Admin) configuredResources(ctx context.Context, kind ResourceType) ([]string, error) {
	names := map[string]bool{}
	request := wire.Kmsg{Request: &kmsg.ListConfigResourcesRequest{ResourceTypes: []int8{int8(kind)}}}
	if kind == GroupResource {
		request.MinVersion = 1 // Before that it lists client metrics alone.
	}
	err := a.client.Retry(ctx, func(ctx context.Context) error {
		reply, err := wire.CallKmsg[*kmsg.ListConfigResourcesResponse](ctx, a.transport(), client.AnyBroker(), request)
		if err != nil {
			return err
		}
		for _, resource := range reply.ConfigResources {
			names[resource.Name] = true
		}
		return client.ErrorFor(reply.ErrorCode, "")
	})
	unavailable := isAny(err, kafka.UnsupportedVersion, kafka.ClusterAuthorizationFailed)
	if kind == GroupResource && (err == nil || unavailable) {
		var groups []GroupListing
		groups, err = a.ListGroups(ctx, GroupFilter{})
		for _, group := range groups {
			names[group.ID] = true
		}
	}
	return slices.Sorted(maps.Keys(names)), err
}
