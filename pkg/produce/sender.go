package produce

import (
	"context"
	"fmt"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
	"github.com/kgo-cli/kgo/pkg/internal/notify"
)

// sender is the goroutine and the connection that carry batches to one broker. Java has one Sender for all brokers.
type sender struct {
	*Producer
	broker int32
	wake   wake.Signal

	// The producer's lock guards these.
	waiting        []*partition // those that had batches when last seen, the least recently drained first
	justDrained    []*partition // scratch for reordering waiting
	inFlight       int          // requests
	spare          []*inFlightRequest
	nextLook       instant // by when it drains again, even if nothing wakes it
	throttledUntil instant // 0 if the broker has never throttled
	err            error   // why the last attempt to connect failed

	// Only the sender's goroutine uses these.
	conn            *client.Conn
	unwatch         func() bool // stops conn from being closed with the producer
	connectFailures int         // in a row
	drained         []*inFlightRequest
	uncompressed    []*batch
	calls           []client.Call
}

func (p *Producer) senderFor(broker int32) *sender {
	s := p.senders[broker]
	if s == nil {
		s = &sender{Producer: p, broker: broker, wake: wake.New()}
		p.senders[broker] = s
		if p.lifetime.Err() == nil {
			p.workers.Go(s.run)
		}
	}
	return s
}

// wakeIfFree does not wake a sender that has max.in.flight requests out, since each response wakes it anyway.
func (s *sender) wakeIfFree() {
	if s.inFlight < s.config.MaxInFlight {
		s.wake.Raise()
	}
}

func (p *Producer) wakeSenders() {
	for _, s := range p.senders {
		s.wakeIfFree()
	}
}

func (s *sender) run() {
	alarm := never
	timer := time.NewTimer(alarm)
	defer timer.Stop()
	defer s.disconnect()

	for s.lifetime.Err() == nil {
		connected := s.conn != nil && s.conn.Err() == nil
		next := never
		s.mu.Lock()
		now := s.now()
		s.pruneWaiting()
		hasWork := len(s.waiting) > 0
		if connected {
			next = s.drain(now)
		}
		s.nextLook = next
		s.mu.Unlock()

		switch {
		case len(s.drained) > 0:
			s.sendDrained()
		case hasWork && !connected:
			s.connect()
		default:
			// An alarm that rings early costs one idle turn, which is less than moving it for each batch.
			if next < alarm {
				alarm = next
				timer.Reset(next - now)
			}
			select {
			case <-s.wake:
			case <-timer.C:
				alarm = never
			case <-s.lifetime.Done():
			}
		}
	}
}

func (s *sender) list(part *partition) {
	if part.listedOn != s {
		part.listedOn = s
		s.waiting = append(s.waiting, part)
	}
}

// pruneWaiting drops the partitions that have nothing queued, or have another leader.
func (s *sender) pruneWaiting() {
	kept := s.waiting[:0]
	for _, part := range s.waiting {
		switch {
		case part.listedOn != s:
		case part.sender == s && part.queue.len() > 0:
			kept = append(kept, part)
		default:
			part.listedOn = nil
		}
	}
	s.waiting = kept
}

func (s *sender) connect() {
	if s.conn != nil {
		s.disconnect()
		s.wantMetadata.Raise() // With acks=0, hanging up is how a broker says that it is not the leader.
	}
	conn, err := s.client.Connect(s.lifetime, client.BrokerID(s.broker))
	if err == nil {
		s.conn = conn
		s.unwatch = context.AfterFunc(s.lifetime, conn.Close)
	}
	if s.lifetime.Err() != nil {
		return
	}

	s.mu.Lock()
	s.err = err
	if err != nil {
		s.wantMetadata.Raise()
		if !client.Retriable(err) {
			s.failWaitingPartitions(err)
		}
	}
	s.mu.Unlock()

	if err == nil {
		s.connectFailures = 0
		return
	}
	s.connectFailures++
	settings := &s.config.Client
	delay := backoff.Delay(settings.ReconnectBackoff, settings.ReconnectBackoffMax, s.connectFailures)
	if client.Retriable(err) {
		notify.Retry(settings, client.RetryEvent{
			Operation: fmt.Sprint("connect to broker ", s.broker),
			Failures:  s.connectFailures, Backoff: delay, Err: err,
		})
	}
	backoff.Sleep(s.lifetime, delay)
}

func (s *sender) failWaitingPartitions(err error) {
	s.pruneWaiting()
	for _, part := range s.waiting {
		s.failWaiting(part, err)
	}
}

// disconnect returns when every request of the connection has had its outcome.
func (s *sender) disconnect() {
	if s.conn != nil {
		s.unwatch()
		s.conn.Close()
		s.conn = nil
	}
}
