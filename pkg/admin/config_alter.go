package admin

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// ConfigChange changes some of a resource's settings, all or none, and leaves the others alone.
type ConfigChange struct {
	Set    map[string]string
	Delete []string
}

// AlterConfigs makes all the changes that it can, and waits briefly until the brokers show them. It returns the
// failures, each of which names its resource.
func (a *Admin) AlterConfigs(ctx context.Context, changes map[Resource]ConfigChange) map[Resource]error {
	outcomes := each.Retry(ctx, a.client, slices.Collect(maps.Keys(changes)), func(ctx context.Context, pending []Resource, report each.Report[Resource, done]) error {
		each.Route(pending, Resource.route, report, func(to client.Route, resources []Resource) error {
			request := &kmsg.IncrementalAlterConfigsRequest{}
			for _, resource := range resources {
				request.Resources = append(request.Resources, changes[resource].onWire(resource))
			}
			reply, err := wire.CallKmsg[*kmsg.IncrementalAlterConfigsResponse](ctx, a.client, to, wire.Kmsg{Request: request})
			if err != nil {
				return err
			}
			for _, r := range reply.Resources {
				resource := Resource{ResourceType(r.ResourceType), r.ResourceName}
				report(resource, done{}, resource.error(r.ErrorCode, r.ErrorMessage))
			}
			return nil
		})
		return nil
	})

	failed, changed := map[Resource]error{}, maps.Clone(changes)
	for resource, outcome := range outcomes {
		if outcome.Err != nil {
			failed[resource] = outcome.Err
			delete(changed, resource)
		}
	}
	if len(changed) > 0 {
		a.awaitEveryBroker(ctx, func(ctx context.Context, broker client.Route) bool { return a.lacksChanges(ctx, broker, changed) })
	}
	return failed
}

func (c ConfigChange) onWire(r Resource) kmsg.IncrementalAlterConfigsRequestResource {
	resource := kmsg.IncrementalAlterConfigsRequestResource{ResourceType: kmsg.ConfigResourceType(r.Type), ResourceName: r.Name}
	for _, name := range c.Delete {
		resource.Configs = append(resource.Configs, kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Op: kmsg.IncrementalAlterConfigOpDelete})
	}
	for name, value := range c.Set {
		resource.Configs = append(resource.Configs, kmsg.IncrementalAlterConfigsRequestResourceConfig{Name: name, Value: &value})
	}
	return resource
}

func (a *Admin) lacksChanges(ctx context.Context, broker client.Route, changes map[Resource]ConfigChange) (lacks bool) {
	known := slices.DeleteFunc(slices.Collect(maps.Keys(changes)), func(r Resource) bool {
		return r.Type == BrokerLoggerResource || r.route() != client.AnyBroker() && r.route() != broker
	})
	_ = a.askConfigs(ctx, broker, known, false, func(resource Resource, configs []Config, err error) {
		lacks = lacks || err == nil && !changes[resource].shownBy(resource, configs)
	})
	return lacks
}

func (c ConfigChange) shownBy(resource Resource, configs []Config) bool {
	shown := 0
	for _, config := range configs {
		if value, set := c.Set[config.Name]; resource.Owns(config) && set && (config.Null || sameValue(value, config.Value)) {
			shown++
		} else if resource.Owns(config) && slices.Contains(c.Delete, config.Name) {
			return false
		}
	}
	return shown == len(c.Set)
}

// sameValue allows for a broker's own spelling.
func sameValue(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	return errors.Join(errX, errY) == nil && x == y || strings.EqualFold(strings.ReplaceAll(a, " ", ""), strings.ReplaceAll(b, " ", ""))
}
