package produce

import (
	"cmp"
	"context"
	"slices"

	"github.com/segmentio/kafka-go/protocol"

	"github.com/kgo-cli/kgo/internal/protocol/wire"
	"github.com/kgo-cli/kgo/pkg/client"
)

// flight is one produce request, from loading to its reply. A link reuses its flights.
type flight struct {
	link    *link
	request wire.Produce
	batches []*batch // in the order of request.Batches, once that is built
	call    client.Call
}

func (l *link) newFlight() *flight {
	var f *flight
	if last := len(l.spare) - 1; last >= 0 {
		f, l.spare = l.spare[last], l.spare[:last]
	} else {
		f = &flight{link: l}
		f.request = wire.Produce{TransactionalID: l.config.TransactionalID, Acks: l.config.Acks.onWire(), Timeout: l.config.Client.RequestTimeout}
		f.call = client.Call{Request: &f.request, Done: f.onReply}
	}
	l.requests++
	l.flights = append(l.flights, f)
	return f
}

// transmit compresses, checksums and writes the loaded flights, without the lock.
func (l *link) transmit() {
	l.pack()
	for _, f := range l.flights {
		f.build()
		l.calls = append(l.calls, f.call)
	}
	// The producer's end closes the connection, which is cheaper than watching for it at each write.
	if err := l.conn.Send(context.Background(), l.calls...); err != nil {
		l.mu.Lock()
		for _, f := range l.flights {
			f.land(func(b *batch, _ *wire.ProduceAck) {
				if !client.Retriable(err) && l.lifetime.Err() == nil {
					l.fail(b, err)
				}
				b.partition.proven = false // Nothing was written, so there is no doubt and no failure to count.
			})
		}
		l.mu.Unlock()
	}
	l.flights, l.calls = l.flights[:0], l.calls[:0]
}

func (f *flight) build() {
	slices.SortFunc(f.batches, func(a, b *batch) int {
		return cmp.Or(cmp.Compare(a.partition.topic.Name, b.partition.topic.Name), cmp.Compare(a.partition.id, b.partition.id))
	})
	for _, b := range f.batches {
		b.wire.Stamp(b.origin)
		f.request.Batches = append(f.request.Batches, wire.ProduceBatch{Topic: b.partition.topic.Name, Partition: b.partition.id, Records: b.wire})
	}
}

func (f *flight) onReply(_ protocol.Message, err error) {
	l := f.link
	l.mu.Lock()
	defer l.mu.Unlock()
	f.count()
	switch {
	case err != nil:
		if l.lifetime.Err() != nil {
			err = ErrClosed
		}
		f.land(func(b *batch, _ *wire.ProduceAck) {
			b.inDoubt = true
			l.retry(b, err)
		})
	case l.config.Acks == AcksNone:
		f.land(func(b *batch, _ *wire.ProduceAck) { l.acknowledge(b, -1, -1) })
	default:
		if throttle := f.request.Throttle; throttle > 0 {
			l.holdUntil = l.now() + throttle
			l.stats.Throttled += throttle
		}
		f.land(l.onAck)
	}
}

func (f *flight) count() {
	stats := &f.link.stats
	stats.Requests++
	for _, b := range f.batches {
		stats.Batches++
		stats.PlainBytes += int64(b.builder.Len())
		stats.WireBytes += int64(len(b.wire))
		if b.wire.Codec() != 0 && b.builder.Len() > b.limit/2 { // Small batches compress worse than full ones will.
			b.partition.topic.learnCompression(b.builder.Len(), len(b.wire))
		}
	}
}

// land ends the flight, and calls decide for each batch that has not met its deadline meanwhile.
func (f *flight) land(decide func(*batch, *wire.ProduceAck)) {
	l := f.link
	l.requests--
	for i, b := range f.batches {
		part := b.partition
		b.inFlight = false
		part.inFlight--
		if b.settled {
			part.proven = false
		} else {
			decide(b, &f.request.Batches[i].Ack)
		}
		if l.txn.doom != nil {
			l.failWaiting(part, l.txn.doom)
		}
		l.recycle(b)
		l.schedule(part)
	}
	if len(l.waiting) > 0 {
		l.wake.Raise()
	}
	clear(f.batches)
	clear(f.request.Batches)
	f.batches, f.request.Batches = f.batches[:0], f.request.Batches[:0]
	l.spare = append(l.spare, f)
}
