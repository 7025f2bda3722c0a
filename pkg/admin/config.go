package admin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/segmentio/kafka-go"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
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
	kinds := map[ResourceType]string{TopicResource: "topic", BrokerResource: "broker", BrokerLoggerResource: "broker-logger", ClientMetricsResource: "client-metrics", GroupResource: "group"}
	return fmt.Sprintf("%s %q", kinds[r.Type], r.Name)
}

// Owns reports whether the setting was made on this very resource, and not inherited.
func (r Resource) Owns(config Config) bool {
	if r == (Resource{Type: BrokerResource}) {
		return config.Source == sourceName(3)
	}
	sources := map[ResourceType]kmsg.ConfigSource{TopicResource: 1, BrokerResource: 2, BrokerLoggerResource: 6, ClientMetricsResource: 7, GroupResource: 8}
	return config.Source == sourceName(sources[r.Type])
}

// route leads to the only broker that knows a resource's settings, if there is such a one.
func (r Resource) route() client.Route {
	if id, err := strconv.ParseInt(r.Name, 10, 32); err == nil && (r.Type == BrokerResource || r.Type == BrokerLoggerResource) {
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

// Config is one setting.
type Config struct {
	Name, Value string
	// Null is true if there is no value, or if it is Sensitive and so not told.
	Null, Sensitive bool
	// Source is Kafka's name for where the value comes from, such as DYNAMIC_TOPIC_CONFIG.
	Source string
	// Synonyms are the values that apply, the strongest first. Only [Admin.DescribeConfigs] asks for them.
	Synonyms []Config
}

// IsDefault reports whether neither the resource nor the brokers' configuration sets the value.
func (c Config) IsDefault() bool { return c.Source == sourceName(kmsg.ConfigSourceDefaultConfig) }

func sourceName(source kmsg.ConfigSource) string {
	names := []string{"UNKNOWN", "DYNAMIC_TOPIC_CONFIG", "DYNAMIC_BROKER_CONFIG", "DYNAMIC_DEFAULT_BROKER_CONFIG", "STATIC_BROKER_CONFIG",
		"DEFAULT_CONFIG", "DYNAMIC_BROKER_LOGGER_CONFIG", "DYNAMIC_CLIENT_METRICS_CONFIG", "DYNAMIC_GROUP_CONFIG"}
	if source < 0 || int(source) >= len(names) {
		source = 0
	}
	return names[source]
}

// ResourceConfigs is all of one resource's settings, or says in Err why they cannot be read.
type ResourceConfigs struct {
	Resource
	Configs []Config // by name
	Err     error
}

// DescribeConfigs returns one result for each resource, in their order.
func (a *Admin) DescribeConfigs(ctx context.Context, resources ...Resource) []ResourceConfigs {
	found, results := a.configsOf(ctx, resources, true), make([]ResourceConfigs, len(resources))
	for i, resource := range resources {
		results[i] = ResourceConfigs{resource, found[resource].Value, found[resource].Err}
		slices.SortFunc(results[i].Configs, func(a, b Config) int { return cmp.Compare(a.Name, b.Name) })
	}
	return results
}

func (a *Admin) configsOf(ctx context.Context, resources []Resource, synonyms bool) map[Resource]each.Outcome[[]Config] {
	return each.Retry(ctx, a.client, resources, func(ctx context.Context, pending []Resource, report each.Report[Resource, []Config]) error {
		each.Route(pending, Resource.route, report, func(to client.Route, resources []Resource) error {
			return a.askConfigs(ctx, to, resources, synonyms, report)
		})
		return nil
	})
}

func (a *Admin) askConfigs(ctx context.Context, to client.Route, resources []Resource, synonyms bool, report each.Report[Resource, []Config]) error {
	request := &kmsg.DescribeConfigsRequest{IncludeSynonyms: synonyms}
	for _, r := range resources {
		request.Resources = append(request.Resources, kmsg.DescribeConfigsRequestResource{ResourceType: kmsg.ConfigResourceType(r.Type), ResourceName: r.Name})
	}
	reply, err := wire.CallKmsg[*kmsg.DescribeConfigsResponse](ctx, a.client, to, wire.Kmsg{Request: request})
	if err != nil {
		return err
	}
	for _, found := range reply.Resources {
		resource, configs := Resource{ResourceType(found.ResourceType), found.ResourceName}, make([]Config, len(found.Configs))
		for i, c := range found.Configs {
			configs[i] = Config{c.Name, wire.Text(c.Value), c.Value == nil, c.IsSensitive, sourceName(c.Source), nil}
			for _, s := range c.ConfigSynonyms {
				configs[i].Synonyms = append(configs[i].Synonyms, Config{s.Name, wire.Text(s.Value), s.Value == nil, c.IsSensitive, sourceName(s.Source), nil})
			}
		}
		report(resource, configs, resource.error(found.ErrorCode, found.ErrorMessage))
	}
	return nil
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
	for i := 0; kind != TopicResource && i < len(metadata.Brokers); i++ {
		names = append(names, strconv.Itoa(int(metadata.Brokers[i].ID)))
	}
	return names, err
}

func (a *Admin) configuredResources(ctx context.Context, kind ResourceType) ([]string, error) {
	names, request := map[string]bool{}, wire.Kmsg{Request: &kmsg.ListConfigResourcesRequest{ResourceTypes: []int8{int8(kind)}}}
	if kind == GroupResource {
		request.MinVersion = 1 // Before that it lists client metrics alone.
	}
	err := a.client.Retry(ctx, func(ctx context.Context) error {
		reply, err := wire.CallKmsg[*kmsg.ListConfigResourcesResponse](ctx, a.client, client.AnyBroker(), request)
		if err != nil {
			return err
		}
		for _, resource := range reply.ConfigResources {
			names[resource.Name] = true
		}
		return client.ErrorFor(reply.ErrorCode, "")
	})
	if kind == GroupResource && (err == nil || isAny(err, kafka.UnsupportedVersion, kafka.ClusterAuthorizationFailed)) {
		var groups []GroupListing
		groups, err = a.ListGroups(ctx, GroupFilter{})
		for _, group := range groups {
			names[group.ID] = true
		}
	}
	return slices.Sorted(maps.Keys(names)), err
}
