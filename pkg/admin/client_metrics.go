package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ClientMetrics is a subscription to the metrics that clients push to brokers (KIP-714), or says in Err why it cannot
// be read. They need Kafka 3.7. [Admin.ListResources] has their names.
type ClientMetrics struct {
	Name string
	// Metrics are the starts of the metrics' names, or "*" for all.
	Metrics  []string
	Interval time.Duration
	// Match has selectors such as client_id=billing-.*, all of which a client must fit.
	Match []string
	Err   error
}

// ClientMetricsChange leaves alone what is nil. An empty list or an Interval of 0 brings back the default.
type ClientMetricsChange struct {
	Metrics, Match []string
	Interval       *time.Duration
}

const metricsKey, intervalKey, matchKey = "metrics", "interval.ms", "match"

// ErrNoClientMetrics is for a subscription that does not exist. Brokers would describe it with the defaults.
var ErrNoClientMetrics = errors.New("there is no such subscription")

// DescribeClientMetrics returns the named subscriptions in that order, or without names all of them, sorted.
func (a *Admin) DescribeClientMetrics(ctx context.Context, names ...string) ([]ClientMetrics, error) {
	existing, err := a.ListResources(ctx, ClientMetricsResource)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = existing
	}
	resources := make([]Resource, len(names))
	for i, name := range names {
		resources[i] = Resource{Type: ClientMetricsResource, Name: name}
	}
	subscriptions := make([]ClientMetrics, len(names))
	for i, found := range a.DescribeConfigs(ctx, resources...) {
		subscriptions[i] = clientMetricsFrom(found)
		if !slices.Contains(existing, found.Name) {
			subscriptions[i] = ClientMetrics{Name: found.Name, Err: fmt.Errorf("%v: %w", found.Resource, ErrNoClientMetrics)}
		}
	}
	return subscriptions, nil
}

func clientMetricsFrom(found ResourceConfigs) ClientMetrics {
	subscription := ClientMetrics{Name: found.Name, Err: found.Err}
	for _, config := range found.Configs {
		items := strings.FieldsFunc(config.Value, func(c rune) bool { return c == ',' })
		switch config.Name {
		case metricsKey:
			subscription.Metrics = items
		case matchKey:
			subscription.Match = items
		case intervalKey:
			millis, _ := strconv.Atoi(config.Value) // The broker has checked it.
			subscription.Interval = time.Duration(millis) * time.Millisecond
		}
	}
	return subscription
}

// AlterClientMetrics changes a subscription, or creates it. One that is left with nothing but defaults is gone.
func (a *Admin) AlterClientMetrics(ctx context.Context, name string, change ClientMetricsChange) error {
	values := map[string][]string{metricsKey: change.Metrics, matchKey: change.Match}
	if change.Interval != nil {
		values[intervalKey] = []string{}
	}
	if change.Interval != nil && *change.Interval != 0 {
		values[intervalKey] = []string{strconv.FormatInt(change.Interval.Milliseconds(), 10)}
	}
	configs := ConfigChange{Set: map[string]string{}}
	for key, items := range values {
		if len(items) > 0 {
			configs.Set[key] = strings.Join(items, ",")
		} else if items != nil {
			configs.Delete = append(configs.Delete, key)
		}
	}
	resource := Resource{Type: ClientMetricsResource, Name: name}
	return a.AlterConfigs(ctx, map[Resource]ConfigChange{resource: configs})[resource]
}

// DeleteClientMetrics deletes a subscription, which must exist.
func (a *Admin) DeleteClientMetrics(ctx context.Context, name string) error {
	found, err := a.DescribeClientMetrics(ctx, name)
	if err != nil {
		return err
	}
	if found[0].Err != nil {
		return found[0].Err
	}
	defaults := ClientMetricsChange{Metrics: []string{}, Match: []string{}, Interval: new(time.Duration)}
	return a.AlterClientMetrics(ctx, name, defaults)
}
