package admin

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kmsg"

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
	type report = each.Report[Resource, done]
	attempt := func(ctx context.Context, pending []Resource, report report) error {
		each.Route(pending, a.routeToAlter, report, func(to client.Route, resources []Resource) error {
			return a.askAlterConfigs(ctx, to, resources, changes, report)
		})
		return nil
	}
	failed := map[Resource]error{}
	changed := maps.Clone(changes)
	for _, batch := range configBatches(changes) {
		for resource, outcome := range each.Retry(ctx, a.client, batch, attempt) {
			if outcome.Err != nil {
				failed[resource] = outcome.Err
				delete(changed, resource)
			}
		}
	}
	if len(changed) > 0 {
		a.awaitEveryBroker(ctx, func(ctx context.Context, broker client.Route) bool {
			return a.lacksChanges(ctx, broker, changed)
		})
	}
	return failed
}

// routeToAlter knows that the active controller changes any broker's settings, though it cannot describe them.
func (a *Admin) routeToAlter(r Resource) client.Route {
	if a.usesControllers() && r.Type == BrokerResource {
		return client.Controller()
	}
	return r.route()
}

// configBatches divides the resources among requests that a controller accepts.
func configBatches(changes map[Resource]ConfigChange) (batches [][]Resource) {
	keys := changesPerRequest
	for resource, change := range changes {
		if keys >= changesPerRequest {
			batches = append(batches, nil)
			keys = 0
		}
		keys += len(change.Set) + len(change.Delete)
		batches[len(batches)-1] = append(batches[len(batches)-1], resource)
	}
	return batches
}

func (a *Admin) askAlterConfigs(
	ctx context.Context, to client.Route, resources []Resource, changes map[Resource]ConfigChange,
	report each.Report[Resource, done],
) error {
	request := &kmsg.IncrementalAlterConfigsRequest{ValidateOnly: a.dryRun}
	for _, resource := range resources {
		request.Resources = append(request.Resources, changes[resource].onWire(resource))
	}
	reply, err := call[*kmsg.IncrementalAlterConfigsResponse](ctx, a, to, request)
	if err != nil {
		return err
	}
	for _, r := range reply.Resources {
		resource := Resource{Type: ResourceType(r.ResourceType), Name: r.ResourceName}
		report(resource, done{}, resource.error(r.ErrorCode, r.ErrorMessage))
	}
	return nil
}

func (c ConfigChange) onWire(r Resource) kmsg.IncrementalAlterConfigsRequestResource {
	type config = kmsg.IncrementalAlterConfigsRequestResourceConfig
	var configs []config
	for _, name := range c.Delete {
		configs = append(configs, config{Name: name, Op: kmsg.IncrementalAlterConfigOpDelete})
	}
	for name, value := range c.Set {
		configs = append(configs, config{Name: name, Value: &value})
	}
	return kmsg.IncrementalAlterConfigsRequestResource{
		ResourceType: kmsg.ConfigResourceType(r.Type), ResourceName: r.Name, Configs: configs,
	}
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
		if !resource.Owns(config) {
			continue
		}
		if value, set := c.Set[config.Name]; set && (config.Null || sameValue(value, config.Value)) {
			shown++
		} else if slices.Contains(c.Delete, config.Name) {
			return false
		}
	}
	return shown == len(c.Set)
}

// sameValue allows for a broker's own spelling.
func sameValue(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	if errX == nil && errY == nil && x == y {
		return true
	}
	return strings.EqualFold(strings.ReplaceAll(a, " ", ""), strings.ReplaceAll(b, " ", ""))
}
