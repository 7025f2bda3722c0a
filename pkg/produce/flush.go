package produce

import (
	"context"
	"errors"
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
	began := p.now()
	p.mu.Lock()
	if p.incomplete.oldest == nil {
		p.mu.Unlock()
		return nil
	}
	p.incomplete.flushed = p.incomplete.lastSerial
	waiting := flush{upTo: p.incomplete.lastSerial, done: make(chan struct{})}
	p.incomplete.flushes = append(p.incomplete.flushes, waiting)
	p.wakeSenders()
	p.mu.Unlock()

	select {
	case <-waiting.done:
		return nil
	case <-ctx.Done():
		p.mu.Lock()
		defer p.mu.Unlock()
		if quota := p.anyQuotaSince(began); quota != nil {
			return fmt.Errorf("flushing: %w: %w", ctx.Err(), quota)
		}
		return fmt.Errorf("flushing: %w", ctx.Err())
	}
}

// unreportedFailures are those of records that had no callback.
type unreportedFailures struct {
	count int
	first error
}

func (u *unreportedFailures) add(err error) {
	u.count++
	if u.first == nil {
		u.first = err
	}
}

func (p *Producer) takeUnreported() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	failures := p.unreported
	p.unreported = unreportedFailures{}
	if failures.count == 0 {
		return nil
	}
	cause := failures.first
	if advised, ok := errors.AsType[*advisedError](cause); ok && errors.Is(advised, ErrRetriable) {
		cause = advised.cause // The advice is about the record. Another Flush would succeed without writing it.
	}
	return fmt.Errorf("%d of the records sent without a callback failed, the first with: %w", failures.count, cause)
}
