package produce

import (
	"context"
	"fmt"
	"math"

	"github.com/segmentio/kafka-go/protocol/initproducerid"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/notify"
)

// producerIDAndEpoch is what sequence numbers count under.
type producerIDAndEpoch struct {
	id    int64
	epoch int16
}

func noProducerID() producerIDAndEpoch { return producerIDAndEpoch{id: -1, epoch: -1} }

// bumpEpoch returns what an idempotent producer goes on with after a gap in a sequence. A new epoch needs no request,
// and makes brokers refuse late batches of the old one.
func (current producerIDAndEpoch) bumpEpoch() producerIDAndEpoch {
	if current.epoch == math.MaxInt16 || current == noProducerID() {
		return noProducerID()
	}
	return producerIDAndEpoch{id: current.id, epoch: current.epoch + 1}
}

// maintainProducerID gets an idempotent producer an id whenever it needs one.
func (p *Producer) maintainProducerID() {
	failures := 0
	for p.wantCoordinator.Await(p.lifetime) {
		p.mu.Lock()
		needed := p.producerID == noProducerID()
		p.mu.Unlock()
		if !needed {
			continue
		}

		fresh, err := p.initProducerID(p.lifetime, noProducerID())
		p.mu.Lock()
		p.producerID = fresh
		p.producerIDErr = err
		if err != nil && !client.Retriable(err) && p.lifetime.Err() == nil {
			p.failAll(fmt.Errorf("%w; enable.idempotence=false writes without one", err))
		}
		p.wakeSenders() // They ask again if batches are still waiting.
		p.mu.Unlock()

		if err == nil {
			failures = 0
			continue
		}
		failures++
		delay := p.retryBackoff(failures)
		if client.Retriable(err) {
			notify.Retry(&p.config.Client, client.RetryEvent{
				Operation: "get a producer id", Failures: failures, Backoff: delay, Err: err,
			})
		}
		backoff.Sleep(p.lifetime, delay)
	}
}

// initProducerID makes one attempt.
func (p *Producer) initProducerID(ctx context.Context, current producerIDAndEpoch) (producerIDAndEpoch, error) {
	response, err := wire.Call[*initproducerid.Response](ctx, p.client, nil, &initproducerid.Request{
		TransactionalID:      p.config.TransactionalID,
		TransactionTimeoutMs: int32(p.config.TransactionTimeout.Milliseconds()),
		ProducerID:           current.id,
		ProducerEpoch:        current.epoch,
	})
	if err == nil {
		err = client.ErrorFor(response.ErrorCode, "")
	}
	if err != nil {
		return noProducerID(), fmt.Errorf("getting a producer id: %w", err)
	}
	return producerIDAndEpoch{id: response.ProducerID, epoch: response.ProducerEpoch}, nil
}
