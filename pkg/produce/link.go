package produce

import (
	"context"
	"time"

	"github.com/kgo-cli/kgo/internal/request/backoff"
	"github.com/kgo-cli/kgo/internal/request/wake"
	"github.com/kgo-cli/kgo/pkg/client"
)

// link is the goroutine and the connection that carry batches to one broker.
type link struct {
	*Producer
	broker int32
	wake   wake.Signal

	// Guarded by the producer's lock.
	waiting   []*partition // those that had batches when last seen; the least recently served first
	served    []*partition // scratch for reordering waiting
	requests  int          // in flight
	spare     []*flight
	holdUntil instant // as the broker asked
	err       error   // why the last attempt to connect failed

	// The goroutine's own.
	conn     *client.Conn
	unwatch  func() bool // stops conn from being closed with the producer
	failures int         // to connect, in a row
	unpacked []*batch
	flights  []*flight
	calls    []client.Call
}

func (p *Producer) linkTo(broker int32) *link {
	l := p.links[broker]
	if l == nil {
		l = &link{Producer: p, broker: broker, wake: wake.New()}
		p.links[broker] = l
		if p.lifetime.Err() == nil {
			p.workers.Go(l.run)
		}
	}
	return l
}

// wakeIfFree spares a wake-up while the link is full, since each reply brings one.
func (l *link) wakeIfFree() {
	if l.requests < l.config.MaxInFlight {
		l.wake.Raise()
	}
}

func (p *Producer) wakeLinks() {
	for _, l := range p.links {
		l.wakeIfFree()
	}
}

func (l *link) run() {
	timer, alarm := time.NewTimer(never), never
	defer timer.Stop()
	defer l.disconnect()

	for l.lifetime.Err() == nil {
		connected := l.conn != nil && l.conn.Err() == nil
		l.mu.Lock()
		now, next := l.now(), never
		needed := l.prune()
		if connected {
			next = l.load(now)
		}
		l.mu.Unlock()

		switch {
		case len(l.flights) > 0:
			l.transmit()
		case needed && !connected:
			l.connect()
		default:
			// An alarm that rings early costs one idle turn, which is less than moving it for each batch.
			if next < alarm {
				alarm = next
				timer.Reset(next - now)
			}
			select {
			case <-l.wake:
			case <-timer.C:
				alarm = never
			case <-l.lifetime.Done():
			}
		}
	}
}

// prune drops the partitions that have nothing queued or have moved, and reports whether any is left.
func (l *link) prune() bool {
	kept := l.waiting[:0]
	for _, part := range l.waiting {
		switch {
		case part.listedOn != l:
		case part.link == l && part.queue.len() > 0:
			kept = append(kept, part)
		default:
			part.listedOn = nil
		}
	}
	l.waiting = kept
	return len(kept) > 0
}

func (l *link) connect() {
	if l.conn != nil {
		l.disconnect()
		l.wantMetadata.Raise() // Without acks, hanging up is how a broker says that it no longer leads.
	}
	conn, err := l.client.Connect(l.lifetime, client.BrokerID(l.broker))
	if err == nil {
		l.conn, l.unwatch = conn, context.AfterFunc(l.lifetime, conn.Close)
	}
	if l.lifetime.Err() != nil {
		return
	}

	l.mu.Lock()
	if l.err = err; err != nil {
		l.wantMetadata.Raise()
		if !client.Retriable(err) {
			l.failWaitingPartitions(l.err)
		}
	}
	l.mu.Unlock()

	if l.failures++; err == nil {
		l.failures = 0
	} else {
		backoff.Sleep(l.lifetime, backoff.Delay(l.config.Client.ReconnectBackoff, l.config.Client.ReconnectBackoffMax, l.failures))
	}
}

func (l *link) failWaitingPartitions(err error) {
	l.prune()
	for _, part := range l.waiting {
		l.failWaiting(part, err)
	}
}

// disconnect returns when every request of the connection has had its outcome.
func (l *link) disconnect() {
	if l.conn != nil {
		l.unwatch()
		l.conn.Close()
		l.conn = nil
	}
}
