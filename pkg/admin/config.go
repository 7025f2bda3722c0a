package admin

import (
	"context"

	"github.com/segmentio/kafka-go"
	"github.com/segmentio/kafka-go/protocol/describeconfigs"

	"github.com/kgo-cli/kgo/internal/each"
	"github.com/kgo-cli/kgo/internal/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// sourceDefault is the protocol's DEFAULT_CONFIG.
const sourceDefault = 5

func (a *Admin) topicConfigs(ctx context.Context, topics []string) map[string]each.Outcome[[]Config] {
	return each.Retry(ctx, a.client, topics, func(ctx context.Context, names []string, report each.Report[string, []Config]) error {
		request := &describeconfigs.Request{}
		for _, name := range names {
			request.Resources = append(request.Resources, describeconfigs.RequestResource{ResourceType: int8(kafka.ResourceTypeTopic), ResourceName: name})
		}
		reply, err := wire.Call[*describeconfigs.Response](ctx, a.client, client.AnyBroker(), request)
		if err != nil {
			return err
		}
		for _, resource := range reply.Resources {
			configs := make([]Config, len(resource.ConfigEntries))
			for i, entry := range resource.ConfigEntries {
				configs[i] = Config{entry.ConfigName, entry.ConfigValue, entry.ConfigSource == sourceDefault}
			}
			report(resource.ResourceName, configs, topicError(resource.ResourceName, resource.ErrorCode, resource.ErrorMessage))
		}
		return nil
	})
}
