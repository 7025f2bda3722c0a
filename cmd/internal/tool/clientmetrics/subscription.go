package clientmetrics

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kgo-cli/kgo/cmd/internal/output"
	"github.com/kgo-cli/kgo/pkg/admin"
)

// A subscription (KIP-714) is nothing but these settings of a resource. One that is left with only defaults is gone.
const metricsKey, intervalKey, matchKey = "metrics", "interval.ms", "match"

// errNoSubscription is needed because brokers describe a subscription that does not exist with the defaults.
var errNoSubscription = errors.New("there is no such subscription")

type subscription struct {
	Name           string   `json:"name"`
	Metrics        []string `json:"metrics"`
	IntervalMillis int64    `json:"interval_ms"`
	Match          []string `json:"match"`
}

func subscriptionFrom(found admin.ResourceConfigs) subscription {
	values := map[string]string{}
	for _, config := range found.Configs {
		values[config.Name] = config.Value
	}
	millis, _ := strconv.ParseInt(values[intervalKey], 10, 64) // The broker has checked it.
	return subscription{
		Name: found.Name, IntervalMillis: millis,
		Metrics: output.List(splitList(values[metricsKey])), Match: output.List(splitList(values[matchKey])),
	}
}

func splitList(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == ',' })
}

func resourceOf(name string) admin.Resource {
	return admin.Resource{Type: admin.ClientMetricsResource, Name: name}
}

// readSettings returns those of the named subscription, or for an empty name those of all, sorted.
func readSettings(ctx context.Context, a *admin.Admin, name string) ([]admin.ResourceConfigs, error) {
	existing, err := a.ListResources(ctx, admin.ClientMetricsResource)
	switch resource := resourceOf(name); {
	case err != nil:
		return nil, err
	case name == "":
		return a.DescribeConfigs(ctx, output.Map(existing, resourceOf)...), nil
	case slices.Contains(existing, name):
		return a.DescribeConfigs(ctx, resource), nil
	default:
		return []admin.ResourceConfigs{{Resource: resource, Err: fmt.Errorf("%v: %w", resource, errNoSubscription)}}, nil
	}
}

// alterSettings changes a subscription, or creates it. An empty list brings back a setting's default.
func alterSettings(ctx context.Context, a *admin.Admin, name string, settings map[string][]string) error {
	change := admin.ConfigChange{Set: map[string]string{}}
	for key, items := range settings {
		if len(items) > 0 {
			change.Set[key] = strings.Join(items, ",")
		} else {
			change.Delete = append(change.Delete, key)
		}
	}
	resource := resourceOf(name)
	return a.AlterConfigs(ctx, map[admin.Resource]admin.ConfigChange{resource: change})[resource]
}

// deleteSubscription fails if there is none of that name.
func deleteSubscription(ctx context.Context, a *admin.Admin, name string) error {
	found, err := readSettings(ctx, a, name)
	if err != nil {
		return err
	}
	if found[0].Err != nil {
		return found[0].Err
	}
	return alterSettings(ctx, a, name, map[string][]string{metricsKey: nil, intervalKey: nil, matchKey: nil})
}
