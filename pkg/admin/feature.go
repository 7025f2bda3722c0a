package admin

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// Features is what one node knows of the cluster's feature flags.
type Features struct {
	// Epoch is that of the finalized levels, or -1 if the node has none.
	Epoch    int64
	Features []Feature // those that the node supports, by name
}

// Feature is a versioned ability of the cluster, such as metadata.version.
type Feature struct {
	Name string
	// The node supports the levels from MinLevel to MaxLevel. Level is the one in force, and 0 for a disabled feature.
	MinLevel, MaxLevel, Level int16
}

// DescribeFeatures asks the node that a route leads to: client.AnyBroker() for any.
func (a *Admin) DescribeFeatures(ctx context.Context, node client.Route) (Features, error) {
	return retried(ctx, a, func(ctx context.Context) (Features, error) {
		return a.askFeatures(ctx, node)
	})
}

func (a *Admin) askFeatures(ctx context.Context, node client.Route) (Features, error) {
	reply, err := wire.CallKmsg[*kmsg.ApiVersionsResponse](ctx, a.transport(), node, wire.APIVersionsRequest())
	if err != nil {
		return Features{}, err
	}
	levels := map[string]int16{}
	for _, finalized := range reply.FinalizedFeatures {
		levels[finalized.Name] = finalized.MaxVersionLevel
	}
	found := Features{Epoch: reply.FinalizedFeaturesEpoch}
	for _, f := range reply.SupportedFeatures {
		feature := Feature{Name: f.Name, MinLevel: f.MinVersion, MaxLevel: f.MaxVersion, Level: levels[f.Name]}
		found.Features = append(found.Features, feature)
	}
	slices.SortFunc(found.Features, func(a, b Feature) int { return cmp.Compare(a.Name, b.Name) })
	return found, client.ErrorFor(reply.ErrorCode, "")
}

// FeatureChange says which way a level may move.
type FeatureChange int8

// The changes, by their numbers in the protocol.
const (
	Upgrade FeatureChange = iota + 1
	// SafeDowngrade is refused if metadata would be lost, which UnsafeDowngrade accepts.
	SafeDowngrade
	UnsafeDowngrade
)

// UpdateFeatures sets features' levels, and waits briefly until the brokers show them. From Kafka 4.0 on, either all
// of them change or none.
func (a *Admin) UpdateFeatures(ctx context.Context, change FeatureChange, levels map[string]int16) Results {
	attempt := func(ctx context.Context, names []string, report each.Report[string, done]) error {
		request := &kmsg.UpdateFeaturesRequest{TimeoutMillis: a.brokerTimeout(), ValidateOnly: a.dryRun}
		for _, name := range names {
			request.FeatureUpdates = append(request.FeatureUpdates, kmsg.UpdateFeaturesRequestFeatureUpdate{
				Feature: name, MaxVersionLevel: levels[name], AllowDowngrade: change != Upgrade, UpgradeType: int8(change),
			})
		}
		reply, err := call[*kmsg.UpdateFeaturesResponse](ctx, a, client.Controller(), request)
		if err != nil {
			return err
		}
		if reply.ErrorCode != 0 || len(reply.Results) == 0 { // Version 2 has one answer for all.
			report.Fail(names, client.ErrorFor(reply.ErrorCode, wire.Text(reply.ErrorMessage)))
			return nil
		}
		for _, result := range reply.Results {
			report(result.Feature, done{}, client.ErrorFor(result.ErrorCode, wire.Text(result.ErrorMessage)))
		}
		return nil
	}
	outcomes := each.Retry(ctx, a.client, slices.Sorted(maps.Keys(levels)), attempt)
	a.awaitEveryBroker(ctx, func(ctx context.Context, broker client.Route) bool {
		shown, _ := a.askFeatures(ctx, broker)
		return slices.ContainsFunc(shown.Features, func(f Feature) bool {
			outcome, asked := outcomes[f.Name]
			return asked && outcome.Err == nil && f.Level != levels[f.Name]
		})
	})
	return resultsOf(outcomes)
}
