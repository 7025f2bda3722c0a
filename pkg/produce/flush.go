package produce

import (
	"context"
	"fmt"
)

// Flush sends every record that was accepted before the call, and waits until their callbacks have run.
// It fails if ctx ends first, or if records without a callback have failed since the last Flush.
func (p *Producer) Flush(ctx context.Context) error {
	if err := p.awaitOutcomes(ctx); err != nil {
		return err
	}
	return p.takeUnreported()
}

func (p *Producer) awaitOutcomes(ctx context.Context) error {
	p.mu.Lock()
	if p.ledger.oldest == nil {
		p.mu.Unlock()
		return nil
	}
	p.ledger.flushed = p.ledger.lastSerial
	waiting := flush{p.ledger.lastSerial, make(chan struct{})}
	p.ledger.flushes = append(p.ledger.flushes, waiting)
	p.wakeLinks()
	p.mu.Unlock()

	select {
	case <-waiting.done:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("flushing: %w", ctx.Err())
	}
}

func (p *Producer) takeUnreported() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	count, first := p.ledger.unreported, p.ledger.firstUnreported
	p.ledger.unreported, p.ledger.firstUnreported = 0, nil
	if count == 0 {
		return nil
	}
	return fmt.Errorf("%d of the records sent without a callback failed, the first with: %w", count, first)
}
