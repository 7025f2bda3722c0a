package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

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
	quotas, err := retried(ctx, a, func(ctx context.Context) ([]Quota, error) {
		return a.askQuotas(ctx, client.AnyBroker(), named, anyName)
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
	return a.askForQuotas(ctx, to, request)
}

// key is the same for equal entities, since maps print in the order of their keys.
func (e QuotaEntity) key() string { return fmt.Sprintf("%q", map[string]string(e)) }

// ListQuotas returns the quotas of all entities, sorted. It needs Kafka 2.6.
func (a *Admin) ListQuotas(ctx context.Context) ([]Quota, error) {
	quotas, err := retried(ctx, a, func(ctx context.Context) ([]Quota, error) {
		return a.askForQuotas(ctx, client.AnyBroker(), &describeclientquotas.Request{})
	})
	slices.SortFunc(quotas, func(a, b Quota) int { return cmp.Compare(a.Entity.key(), b.Entity.key()) })
	return quotas, err
}

func (a *Admin) askForQuotas(
	ctx context.Context, to client.Route, request *describeclientquotas.Request,
) (quotas []Quota, err error) {
	reply, err := wire.Call[*describeclientquotas.Response](ctx, a.transport(), to, request)
	if err != nil {
		return nil, err
	}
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
