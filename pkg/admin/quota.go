package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/segmentio/kafka-go/protocol/describeclientquotas"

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
	return a.askForQuotas(ctx, to, request)
}

// AlterQuota sets the given limits and removes the named ones, and waits briefly until the brokers show that.
func (a *Admin) AlterQuota(ctx context.Context, set Quota, remove ...string) error {
	return a.AlterQuotas(ctx, QuotaChange{Entity: set.Entity, Set: set.Limits, Remove: remove})[0]
}
