package admin

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/each"
)

const (
	// spreadTimeout bounds the wait for a broker that lags or cannot be reached.
	spreadTimeout = 2 * time.Second
	// spreadPerTopic is added for each topic, since a broker makes or removes its logs before it reads further changes.
	spreadPerTopic = 50 * time.Millisecond
	// newPartitionsLag is how long a broker that answers may take to show new partitions, since it may still be
	// busy with the logs of an earlier change. Other changes get no such wait: another client may have undone them.
	newPartitionsLag = 30 * time.Second
)

// awaitEveryBroker waits until no broker lags behind a change. Scripts take that for granted, because the next Java
// tool needs a second to start. The change is made whether or not the wait succeeds.
func (a *Admin) awaitEveryBroker(ctx context.Context, lags func(context.Context, client.Route) bool) {
	a.awaitEveryBrokerFor(ctx, spreadTimeout, 0, lags)
}

// awaitEveryBrokerFor gives up on a broker after timeout, or so much longer while it answers each question in time.
func (a *Admin) awaitEveryBrokerFor(
	ctx context.Context, timeout, longer time.Duration, lags func(context.Context, client.Route) bool,
) {
	if a.dryRun {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, timeout+longer)
	defer cancel()
	stillLags := func(broker int32) bool {
		ctx, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		return lags(ctx, client.BrokerID(broker)) && ctx.Err() == nil
	}
	listing, endListing := context.WithTimeout(ctx, timeout)
	defer endListing()
	cluster, _ := a.client.Metadata(listing, client.MetadataQuery{})
	var waiting sync.WaitGroup
	for _, broker := range cluster.Brokers {
		waiting.Go(func() {
			for polls := 1; stillLags(broker.ID); polls++ {
				if !backoff.Sleep(ctx, backoff.Delay(2*time.Millisecond, 100*time.Millisecond, polls)) {
					return
				}
			}
		})
	}
	waiting.Wait()
}

// awaitTopics waits for the changes that succeeded. No wait would show those of a topic that the user may not describe.
func (a *Admin) awaitTopics(
	ctx context.Context, changes map[string]each.Outcome[done], longer time.Duration,
	shows func(client.TopicMetadata) bool,
) {
	var changed []string
	for name, outcome := range changes {
		if outcome.Err == nil {
			changed = append(changed, name)
		}
	}
	if len(changed) == 0 {
		return
	}
	timeout := spreadTimeout + time.Duration(len(changed))*spreadPerTopic
	a.awaitEveryBrokerFor(ctx, timeout, longer, func(ctx context.Context, broker client.Route) bool {
		view, _ := a.client.Metadata(ctx, client.MetadataQuery{Topics: changed, From: broker})
		return slices.ContainsFunc(view.Topics, func(topic client.TopicMetadata) bool {
			return !shows(topic) && !errors.Is(topic.Err, kafka.TopicAuthorizationFailed)
		})
	})
}

func (a *Admin) awaitPartitions(
	ctx context.Context, changes []PartitionResult, shows func(client.TopicPartition, client.PartitionMetadata) bool,
) {
	topics := map[string]each.Outcome[done]{}
	changed := map[client.TopicPartition]bool{}
	for _, change := range changes {
		if change.Err == nil {
			topics[change.Topic] = each.Outcome[done]{}
			changed[change.TopicPartition] = true
		}
	}
	a.awaitTopics(ctx, topics, 0, func(topic client.TopicMetadata) bool {
		return !slices.ContainsFunc(topic.Partitions, func(p client.PartitionMetadata) bool {
			tp := partitionOf(topic.Name, p.ID)
			return changed[tp] && !shows(tp, p)
		})
	})
}
