package produce

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/kgo-cli/kgo/internal/request/backoff"
)

var errNoLeader = errors.New("the partition has no leader")

// expireBatches fails each batch at its deadline. It needs no waking: a batch that begins while it sleeps
// has a deadline later than the end of the sleep.
func (p *Producer) expireBatches() {
	for wait := p.config.DeliveryTimeout; backoff.Sleep(p.lifetime, wait); {
		p.mu.Lock()
		now := p.now()
		wait = p.config.DeliveryTimeout
		for b := p.incomplete.oldest; b != nil; b = b.newer {
			if b.deadline > now {
				wait = b.deadline - now
				break
			}
			if !b.completed {
				p.fail(b, p.expiry(b))
			}
		}
		p.mu.Unlock()
	}
}

// expiry names the likeliest reason that a batch has met its deadline.
func (p *Producer) expiry(b *batch) error {
	part := b.partition
	cause := cmp.Or(b.err, part.topic.err)
	if part.sender == nil {
		cause = cmp.Or(cause, p.refresh.err, errNoLeader)
	} else {
		quota := part.sender.quotaSince(b.deadline - p.config.DeliveryTimeout)
		cause = cmp.Or(part.sender.err, cause, p.producerIDErr, quota)
	}
	// Scripts match the first words, which are Java's.
	return timeout(fmt.Sprintf("Expiring %d record(s) for %v: delivery.timeout.ms (%v) has passed",
		b.recordCount(), part, p.config.DeliveryTimeout), cause)
}
