package admin

import (
	"cmp"
	"context"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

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
	names := []string{
		"UNKNOWN", "DYNAMIC_TOPIC_CONFIG", "DYNAMIC_BROKER_CONFIG", "DYNAMIC_DEFAULT_BROKER_CONFIG",
		"STATIC_BROKER_CONFIG", "DEFAULT_CONFIG", "DYNAMIC_BROKER_LOGGER_CONFIG", "DYNAMIC_CLIENT_METRICS_CONFIG",
		"DYNAMIC_GROUP_CONFIG",
	}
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
	found := a.configsOf(ctx, resources, true)
	results := make([]ResourceConfigs, len(resources))
	for i, resource := range resources {
		results[i] = ResourceConfigs{Resource: resource, Configs: found[resource].Value, Err: found[resource].Err}
		slices.SortFunc(results[i].Configs, func(a, b Config) int { return cmp.Compare(a.Name, b.Name) })
	}
	return results
}

type configsReport = each.Report[Resource, []Config]

func (a *Admin) configsOf(ctx context.Context, wanted []Resource, synonyms bool) map[Resource]each.Outcome[[]Config] {
	return each.Retry(ctx, a.client, wanted, func(ctx context.Context, pending []Resource, report configsReport) error {
		each.Route(pending, Resource.route, report, func(to client.Route, resources []Resource) error {
			return a.askConfigs(ctx, to, resources, synonyms, report)
		})
		return nil
	})
}

func (a *Admin) askConfigs(
	ctx context.Context, to client.Route, resources []Resource, synonyms bool, report configsReport,
) error {
	request := &kmsg.DescribeConfigsRequest{IncludeSynonyms: synonyms}
	for _, r := range resources {
		request.Resources = append(request.Resources,
			kmsg.DescribeConfigsRequestResource{ResourceType: kmsg.ConfigResourceType(r.Type), ResourceName: r.Name})
	}
	reply, err := call[*kmsg.DescribeConfigsResponse](ctx, a, to, request)
	if err != nil {
		return err
	}
	for _, found := range reply.Resources {
		configs := make([]Config, len(found.Configs))
		for i, c := range found.Configs {
			configs[i] = newConfig(c.Name, c.Value, c.IsSensitive, c.Source)
			for _, s := range c.ConfigSynonyms {
				configs[i].Synonyms = append(configs[i].Synonyms, newConfig(s.Name, s.Value, c.IsSensitive, s.Source))
			}
		}
		resource := Resource{Type: ResourceType(found.ResourceType), Name: found.ResourceName}
		report(resource, configs, resource.error(found.ErrorCode, found.ErrorMessage))
	}
	return nil
}

func newConfig(name string, value *string, sensitive bool, source kmsg.ConfigSource) Config {
	return Config{
		Name: name, Value: wire.Text(value), Null: value == nil, Sensitive: sensitive, Source: sourceName(source),
	}
}
