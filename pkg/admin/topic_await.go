package admin

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/kgo-cli/kgo/internal/backoff"
	"github.com/kgo-cli/kgo/internal/each"
	"github.com/kgo-cli/kgo/pkg/client"
)

// spreadTimeout bounds the wait for a broker that lags or cannot be reached.
const spreadTimeout = 2 * time.Second

// awaitBrokers waits until every broker shows the changes that succeeded. Scripts take that for granted, because
// the next Java tool needs a second to start. A change is made whether or not the wait succeeds.
func (a *Admin) awaitBrokers(ctx context.Context, changes map[string]each.Outcome[done], shows func(client.TopicMetadata) bool) {
	var changed []string
	for name, outcome := range changes {
		if outcome.Err == nil {
			changed = append(changed, name)
		}
	}
	if len(changed) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, spreadTimeout)
	defer cancel()
	cluster, err := a.client.Metadata(ctx, client.MetadataQuery{})
	if err != nil {
		return
	}

	var waiting sync.WaitGroup
	for _, broker := range cluster.Brokers {
		waiting.Go(func() {
			for polls := 1; ; polls++ {
				view, err := a.client.Metadata(ctx, client.MetadataQuery{Topics: changed, From: client.BrokerID(broker.ID)})
				lags := slices.ContainsFunc(view.Topics, func(topic client.TopicMetadata) bool { return !shows(topic) })
				if err != nil || !lags || !backoff.Sleep(ctx, backoff.Delay(2*time.Millisecond, 100*time.Millisecond, polls)) {
					return
				}
			}
		})
	}
	waiting.Wait()
}
