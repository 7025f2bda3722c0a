package produce

import (
	"context"
	"fmt"
	"math"

	"github.com/segmentio/kafka-go/protocol/initproducerid"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/pkg/client"
)

// identity is the producer id and epoch under which batches are numbered.
type identity struct {
	id    int64
	epoch int16
}

func noIdentity() identity { return identity{-1, -1} }

// next is the identity to go on with after a hole in a sequence. A new epoch needs no request, and makes
// brokers refuse stragglers of the old one.
func (i identity) next() identity {
	if i.epoch == math.MaxInt16 || i == noIdentity() {
		return noIdentity()
	}
	return identity{i.id, i.epoch + 1}
}

// keepIdentity gets an idempotent producer an identity whenever it needs one.
func (p *Producer) keepIdentity() {
	for failures := 0; p.wantCoordinator.Await(p.lifetime); {
		p.mu.Lock()
		needed := p.identity == noIdentity()
		p.mu.Unlock()
		if !needed {
			continue
		}

		fresh, err := p.requestIdentity(p.lifetime, noIdentity())
		p.mu.Lock()
		p.identity, p.identityErr = fresh, err
		if err != nil && !client.Retriable(err) && p.lifetime.Err() == nil {
			p.failAll(err)
		}
		p.wakeLinks() // They ask again if batches are still waiting.
		p.mu.Unlock()

		if failures++; err == nil {
			failures = 0
		} else {
			backoff.Sleep(p.lifetime, backoff.Delay(p.config.Client.RetryBackoff, p.config.Client.RetryBackoffMax, failures))
		}
	}
}

// requestIdentity makes one attempt.
func (p *Producer) requestIdentity(ctx context.Context, current identity) (identity, error) {
	reply, err := wire.Call[*initproducerid.Response](ctx, p.client, nil, &initproducerid.Request{
		TransactionalID:      p.config.TransactionalID,
		TransactionTimeoutMs: int32(p.config.TransactionTimeout.Milliseconds()),
		ProducerID:           current.id,
		ProducerEpoch:        current.epoch,
	})
	if err == nil {
		err = client.ErrorFor(reply.ErrorCode, "")
	}
	if err != nil {
		return noIdentity(), fmt.Errorf("getting a producer id: %w", err)
	}
	return identity{reply.ProducerID, reply.ProducerEpoch}, nil
}
