package produce

import (
	"fmt"

	"github.com/segmentio/kafka-go"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// noteThrottle holds the sender back for the throttle time of a response (KIP-219).
func (s *sender) noteThrottle(response *wire.Produce) {
	if response.Throttle <= 0 {
		return
	}
	s.stats.Throttled += response.Throttle
	s.stats.ThrottledRequests++
	until := s.now()
	if !response.ThrottleServed {
		until += response.Throttle
	}
	s.throttledUntil = max(s.throttledUntil, until)
}

// quotaSince is the cause to give for a timeout if the broker has throttled since the wait began, and otherwise nil.
func (s *sender) quotaSince(began instant) error {
	if s.throttledUntil <= began {
		return nil
	}
	return &client.Error{Code: kafka.ThrottlingQuotaExceeded, Message: fmt.Sprintf(
		"a quota is the limit: broker %d throttles this client (producer_byte_rate or request_percentage)", s.broker)}
}

// anyQuotaSince is quotaSince for all brokers.
func (p *Producer) anyQuotaSince(began instant) error {
	for _, s := range p.senders {
		if err := s.quotaSince(began); err != nil {
			return err
		}
	}
	return nil
}
