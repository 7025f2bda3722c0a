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
		for b := p.ledger.oldest; b != nil; b = b.newer {
			if b.deadline > now {
				wait = b.deadline - now
				break
			}
			if !b.settled {
				p.fail(b, p.expiry(b))
			}
		}
		p.mu.Unlock()
	}
}

func (p *Producer) expiry(b *batch) error {
	part := b.partition
	cause := cmp.Or(b.err, part.topic.err)
	if part.link == nil {
		cause = cmp.Or(cause, p.refresh.err, errNoLeader)
	} else {
		cause = cmp.Or(part.link.err, cause, p.identityErr)
	}
	// Scripts match the first words, which are Java's.
	return timeout(fmt.Sprintf("Expiring %d record(s) for %v: delivery.timeout.ms (%v) has passed",
		len(b.entries), part, p.config.DeliveryTimeout), cause)
}
