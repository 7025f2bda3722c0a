package admin

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/segmentio/kafka-go/protocol/alterclientquotas"
	"github.com/segmentio/kafka-go/protocol/describeclientquotas"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

// QuotaChange sets some of an entity's limits and removes others, all or none.
type QuotaChange struct {
	Entity QuotaEntity
	Set    map[string]float64
	Remove []string
}

// AlterQuota sets the given limits and removes the named ones, and waits briefly until the brokers show that.
func (a *Admin) AlterQuota(ctx context.Context, set Quota, remove ...string) error {
	return a.AlterQuotas(ctx, QuotaChange{Entity: set.Entity, Set: set.Limits, Remove: remove})[0]
}

// AlterQuotas is [Admin.AlterQuota] for many entities, in few requests. It returns an error or nil for each change, in
// their order. No entity may come twice.
func (a *Admin) AlterQuotas(ctx context.Context, changes ...QuotaChange) []error {
	byEntity := map[string]QuotaChange{}
	keys := make([]string, len(changes))
	for i, change := range changes {
		keys[i] = change.Entity.key()
		byEntity[keys[i]] = change
	}
	errs := make([]error, len(changes))
	if len(byEntity) < len(changes) {
		return slices.Repeat([]error{errors.New("an entity's quota is changed twice in one call")}, len(changes))
	}

	ask := func(ctx context.Context, pending []string, report each.Report[string, done]) error {
		request := &alterclientquotas.Request{ValidateOnly: a.dryRun}
		for _, key := range pending {
			request.Entries = append(request.Entries, byEntity[key].onWire())
		}
		reply, err := wire.Call[*alterclientquotas.Response](ctx, a.transport(), client.AnyBroker(), request)
		if err != nil {
			return err
		}
		for _, result := range reply.Results {
			entity := QuotaEntity{}
			for _, part := range result.Entities {
				entity[part.EntityType] = part.EntityName
			}
			report(entity.key(), done{}, client.ErrorFor(result.ErrorCode, result.ErrorMessage))
		}
		return nil
	}
	failures := map[string]error{}
	for batch := range slices.Chunk(keys, changesPerRequest) { // An entity has at most four limits.
		maps.Copy(failures, errorsOf(each.Retry(ctx, a.client, batch, ask)))
	}
	for i, key := range keys {
		errs[i] = failures[key]
		if errs[i] != nil {
			delete(byEntity, key)
		}
	}
	a.awaitQuotas(ctx, byEntity)
	return errs
}

func (c QuotaChange) onWire() (entry alterclientquotas.Entry) {
	for kind, name := range c.Entity {
		entry.Entities = append(entry.Entities, alterclientquotas.Entity{EntityType: kind, EntityName: name})
	}
	for key, value := range c.Set {
		entry.Ops = append(entry.Ops, alterclientquotas.Ops{Key: key, Value: value})
	}
	for _, key := range c.Remove {
		entry.Ops = append(entry.Ops, alterclientquotas.Ops{Key: key, Remove: true})
	}
	return entry
}

func (a *Admin) awaitQuotas(ctx context.Context, changes map[string]QuotaChange) {
	if len(changes) == 0 {
		return
	}
	a.awaitEveryBroker(ctx, func(ctx context.Context, broker client.Route) (lags bool) {
		quotas, err := a.askForQuotas(ctx, broker, &describeclientquotas.Request{})
		shown := map[string]map[string]float64{}
		for _, quota := range quotas {
			shown[quota.Entity.key()] = quota.Limits
		}
		for key, change := range changes {
			differs := func(op alterclientquotas.Ops) bool { return shown[key][op.Key] != op.Value }
			lags = lags || slices.ContainsFunc(change.onWire().Ops, differs)
		}
		return err == nil && lags
	})
}
