package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go/protocol/alterclientquotas"
	"github.com/segmentio/kafka-go/protocol/describeclientquotas"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// QuotaEntity says whom a quota is for. Its keys are "user", "client-id" or both, or "ip". An empty name is the
// default.
type QuotaEntity map[string]string

// Quota is the limits of one entity, such as producer_byte_rate.
type Quota struct {
	Entity QuotaEntity
	Limits map[string]float64
}

// DescribeQuotas returns the quotas of the entities that have those names, any name for each key in anyName, and no
// other key. It needs Kafka 2.6.
func (a *Admin) DescribeQuotas(ctx context.Context, named QuotaEntity, anyName ...string) ([]Quota, error) {
	var quotas []Quota
	err := a.client.Retry(ctx, func(ctx context.Context) (err error) {
		quotas, err = a.askQuotas(ctx, client.AnyBroker(), named, anyName)
		return err
	})
	slices.SortFunc(quotas, func(a, b Quota) int { return cmp.Compare(fmt.Sprint(a.Entity), fmt.Sprint(b.Entity)) })
	return quotas, err
}

func (a *Admin) askQuotas(ctx context.Context, to client.Route, named QuotaEntity, anyName []string) ([]Quota, error) {
	const matchDefault, matchAny = 1, 2
	request := &describeclientquotas.Request{Strict: true}
	for kind, name := range named {
		component := describeclientquotas.Component{EntityType: kind, Match: name}
		if name == "" {
			component.MatchType = matchDefault
		}
		request.Components = append(request.Components, component)
	}
	for _, kind := range anyName {
		component := describeclientquotas.Component{EntityType: kind, MatchType: matchAny}
		request.Components = append(request.Components, component)
	}
	reply, err := wire.Call[*describeclientquotas.Response](ctx, a.transport(), to, request)
	if err != nil {
		return nil, err
	}
	var quotas []Quota
	for _, entry := range reply.Entries {
		quota := Quota{Entity: QuotaEntity{}, Limits: map[string]float64{}}
		for _, part := range entry.Entities {
			quota.Entity[part.EntityType] = part.EntityName
		}
		for _, limit := range entry.Values {
			quota.Limits[limit.Key] = limit.Value
		}
		quotas = append(quotas, quota)
	}
	return quotas, client.ErrorFor(reply.ErrorCode, reply.ErrorMessage)
}

// AlterQuota sets the given limits and removes the named ones, and waits briefly until the brokers show that.
func (a *Admin) AlterQuota(ctx context.Context, set Quota, remove ...string) error {
	var entry alterclientquotas.Entry
	for kind, name := range set.Entity {
		entry.Entities = append(entry.Entities, alterclientquotas.Entity{EntityType: kind, EntityName: name})
	}
	for key, value := range set.Limits {
		entry.Ops = append(entry.Ops, alterclientquotas.Ops{Key: key, Value: value})
	}
	for _, key := range remove {
		entry.Ops = append(entry.Ops, alterclientquotas.Ops{Key: key, Remove: true})
	}
	err := a.client.Retry(ctx, func(ctx context.Context) error {
		request := &alterclientquotas.Request{Entries: []alterclientquotas.Entry{entry}, ValidateOnly: a.dryRun}
		reply, err := wire.Call[*alterclientquotas.Response](ctx, a.transport(), client.AnyBroker(), request)
		if err != nil || len(reply.Results) != 1 {
			return cmp.Or(err, wire.ErrMalformed)
		}
		return client.ErrorFor(reply.Results[0].ErrorCode, reply.Results[0].ErrorMessage)
	})
	if err != nil {
		return err
	}
	a.awaitEveryBroker(ctx, func(ctx context.Context, broker client.Route) (lags bool) {
		quotas, err := a.askQuotas(ctx, broker, set.Entity, nil)
		shown := append(quotas, Quota{})[0].Limits
		differs := func(op alterclientquotas.Ops) bool { return shown[op.Key] != op.Value }
		return err == nil && slices.ContainsFunc(entry.Ops, differs)
	})
	return nil
}
