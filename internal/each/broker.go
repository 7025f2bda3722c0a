package each

import (
	"context"
	"sync"

	"github.com/kgo-cli/kgo/pkg/client"
)

// Broker asks every broker about its own keys, all at once. A failure of ask is that of each of those keys.
func Broker[K comparable, V any](keys map[int32][]K, report Report[K, V], ask func(to client.Route, keys []K) error) {
	var asking sync.WaitGroup
	for id, keys := range keys {
		asking.Go(func() {
			if err := ask(client.BrokerID(id), keys); err != nil {
				report.Fail(keys, err)
			}
		})
	}
	asking.Wait()
}

// Group is [Retry] for groups: ask gets each coordinator's pending groups in one call.
func Group[V any](ctx context.Context, c *client.Client, groups []string,
	ask func(ctx context.Context, to client.Route, groups []string, report Report[string, V]) error,
) map[string]Outcome[V] {
	return Retry(ctx, c, groups, func(ctx context.Context, pending []string, report Report[string, V]) error {
		byBroker := map[int32][]string{}
		coordinators := c.GroupCoordinators(ctx, pending)
		for _, group := range pending {
			if found := coordinators[group]; found.Err != nil {
				report.Fail([]string{group}, found.Err)
			} else {
				byBroker[found.ID] = append(byBroker[found.ID], group)
			}
		}
		Broker(byBroker, report, func(to client.Route, groups []string) error { return ask(ctx, to, groups, report) })
		return nil
	})
}
